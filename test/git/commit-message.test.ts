import assert from 'node:assert/strict';
import { test } from 'node:test';
import { commitMessage } from '../../src/git/branch/commit-message.ts';

const subjectOf = (task) => commitMessage('{type}: {subject}', task, {}).split('\n')[0];

test('the subject comes from the description, or else from the id', () => {
  assert.equal(subjectOf({ taskId: '020#fix#cart_total' }), 'fix: cart total');
  assert.equal(subjectOf({ taskId: 'DEP-01', description: 'README says how.' }), 'chore: README says how');
  assert.equal(
    subjectOf({ taskId: '1:feat:x', description: 'Add words '.repeat(20) }),
    `feat: add words${' Add words'.repeat(5)} Add`,
  );
});

test('a template places the summary once, and values are not expanded again', () => {
  const message = commitMessage('{task} {unknown}\n\n{summary}', { taskId: 't' }, { summary: 'Uses {mode} and $&.\0' });
  assert.equal(message, 't {unknown}\n\nUses {mode} and $&.\n\nTaskbus-Task: t\n');
});
