import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { layoutOf } from '../../src/store/layout.ts';
import { readPlan } from '../../src/store/plan-file.ts';
import { folderWith } from '../support/programs.ts';

function planOf(count: number) {
  const tasks = Array.from({ length: count }, (_, index) => ({
    taskId: `task-${index}`,
    description: 'Do it. '.repeat(40),
    status: 'Pending',
    dependencies: index === 1 ? ['task-0'] : [],
  }));
  const layout = layoutOf(folderWith({ 'project_overview.json': JSON.stringify({ tasks }, null, 2) }));
  const edit = (from, to) => writeFileSync(layout.overview, readFileSync(layout.overview, 'utf8').replace(from, to));
  return { layout, edit, copy: join(layout.run, 'checked-plan') };
}

test('a large plan that someone else saved is checked once, and reads the same afterwards', () => {
  const { layout, copy } = planOf(400);
  const first = readPlan(layout).overview;
  const { ino } = statSync(copy);
  assert.deepEqual(readPlan(layout).overview, first);
  assert.equal(statSync(copy).ino, ino);
  assert.equal(readFileSync(join(layout.run, '.gitignore'), 'utf8'), '*\n');
});

test('an edit that keeps its size is still checked', () => {
  const { layout, edit } = planOf(400);
  readPlan(layout);
  edit('"Pending"', '"pending"');
  for (const _ of [1, 2]) assert.equal(readPlan(layout).overview.tasks[0].status, 'Pending');
  edit('"task-0"', '"other0"');
  assert.throws(() => readPlan(layout), /task-1 depends on "task-0", which is not in the plan/);
});

test('a copy that is cut short is made again', () => {
  const { layout, copy } = planOf(400);
  readPlan(layout);
  const whole = readFileSync(copy);
  writeFileSync(copy, whole.subarray(0, 5));
  assert.equal(readPlan(layout).overview.tasks.length, 400);
  assert.ok(readFileSync(copy).equals(whole));
});

test('a copy that can be neither read nor written stops nothing', () => {
  const { layout, copy } = planOf(400);
  mkdirSync(copy, { recursive: true });
  assert.equal(readPlan(layout).overview.tasks.length, 400);
});

test('reading a small plan writes nothing', () => {
  const { layout } = planOf(100);
  readPlan(layout);
  assert.equal(existsSync(layout.state), false);
});
