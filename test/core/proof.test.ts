import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeProof, proofOf, proofText, SET_BY_HAND } from '../../src/core/report/proof.ts';

const PASSED = { tree: 'abc', commands: [{ check: 'test', run: 'npm test', outcome: 'pass' }] };
const NOTHING = { tree: 'abc', commands: [] };
const done = (taskId, progress) => ({ taskId, status: 'Done', progress: { revision: 1, status: 'Done', ...progress } });

test('a Done is proven only if a command passed in a clean room, on it or on each of its subtasks', () => {
  const [proven, doubted] = [done('a', { evidence: PASSED }), done('b', { evidence: NOTHING, unproven: 'Why.' })];
  assert.deepEqual(judgeProof({ evidence: PASSED }), {});
  assert.deepEqual(judgeProof({ evidence: NOTHING }, [proven, { taskId: 'c', status: 'Cancelled' }]), {});
  assert.match(judgeProof({ evidence: NOTHING }).unproven, /^No check/);
  assert.match(judgeProof({ evidence: { commands: PASSED.commands } }).unproven, /in your folder/);
  assert.equal(judgeProof({ evidence: PASSED }, [proven, doubted]).unproven, 'It rests on unproven work: b.');
});

test('a status that was typed, or that has no evidence, is unproven, and excused tests are named', () => {
  assert.deepEqual(proofOf({ status: 'Done' }), { unproven: SET_BY_HAND });
  assert.deepEqual(proofOf(done('a', { status: 'Failed', evidence: PASSED })), { unproven: SET_BY_HAND });
  assert.match(proofOf(done('a', {})).unproven, /no record/);
  assert.deepEqual(proofOf({ ...done('a', { unproven: 'Why.' }), status: 'Pending' }), {});
  const evidence = { tree: 'abc', commands: [{ run: 'x', outcome: 'excused', excused: ['old'] }] };
  assert.equal(proofText(proofOf(done('a', { evidence }))), 'excused for old failures: old');
});
