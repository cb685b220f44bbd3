import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { graphProblems, isSoundGraph } from '../../src/core/plan/graph-problems.ts';

const NONE = new Set<string>();
const task = (taskId, dependencies = [], parentTaskId?) => ({ taskId, status: 'Pending', dependencies, parentTaskId });
const flawsOf = (...tasks) =>
  graphProblems(tasks, NONE).map(({ path, message, remedy }) => `${path.join('.')} ${message} ${remedy}`);

function assertOnly(flaws, expected) {
  assert.equal(flaws.length, 1, flaws.join('\n'));
  assert.match(flaws[0], expected);
}

test('a family whose children follow each other is sound', () => {
  const tasks = [task('p', ['old']), task('a', [], 'p'), task('b', ['a'], 'p'), task('after', ['p'], 'old')];
  assert.deepEqual(graphProblems(tasks, new Set(['old'])), []);
});

test('ids that differ only in case, separator or Unicode form are the same', () => {
  assertOnly(flawsOf(task('1:caf\u00e9'), task('1#CAFE\u0301')), /^tasks.1.taskId .* used twice/);
});

test('a missing link names the task that was probably meant', () => {
  const cart = task('020:feat:cart');
  assertOnly(flawsOf(cart, task('b', ['020:feat:cart_api'])), /^tasks.1.dependencies.0 .*Did you mean 020:feat:cart\?/);
  assertOnly(flawsOf(cart, task('b', [], '020:fix:something_else')), /^tasks.1.parentTaskId .*mean 020:feat:cart\?/);
});

test('a cycle is printed in full, with the waits of parents and children', () => {
  assertOnly(flawsOf(task('a', ['a'])), /^tasks.0.dependencies.0 .*: a -> a\./);
  assertOnly(flawsOf(task('p'), task('x', ['p']), task('c', ['x'], 'p')), /c -> x -> p -> c \(its child\)\./);
  assertOnly(flawsOf(task('p', ['x']), task('x', ['c']), task('c', [], 'p')), /p -> x -> c -> p \(its parent\)\./);
  assertOnly(flawsOf(task('a', [], 'b'), task('b', [], 'a')), /^tasks.0.parentTaskId .*one of these parents/);
});

test('a chain of 100,000 tasks overflows nothing', () => {
  const ring = Array.from({ length: 100_000 }, (_, index) => task(`t${index}`, [`t${(index + 1) % 100_000}`]));
  assertOnly(
    graphProblems(ring, NONE).map(({ message }) => message),
    /t99999 -> t0\.$/,
  );
});

test('a plan has no flaw exactly when all of it can be carried out', () => {
  const ids = ['a', 'b', 'c', 'd', 'e'];
  const links = fc.tuple(
    fc.subarray([...ids, 'gone'], { maxLength: 1 }),
    fc.option(fc.constantFrom(...ids), { nil: undefined, freq: 2 }),
  );
  const holds = (chosen) => {
    const tasks = chosen.map(([dependencies, parent], index) => task(ids[index], dependencies, parent));
    const [started, finished] = [new Set(), new Set()];
    for (let round = 0; round < 2 * ids.length; round++) {
      for (const { taskId, dependencies, parentTaskId } of tasks) {
        if (dependencies.every((id) => finished.has(id)) && (!parentTaskId || started.has(parentTaskId)))
          started.add(taskId);
        const children = tasks.filter((child) => child.parentTaskId === taskId);
        if (started.has(taskId) && children.every((child) => finished.has(child.taskId))) finished.add(taskId);
      }
    }
    const possible = finished.size === tasks.length;
    assert.deepEqual([graphProblems(tasks, NONE).length === 0, isSoundGraph(tasks, NONE)], [possible, possible]);
  };
  fc.assert(fc.property(fc.array(links, { minLength: 3, maxLength: 5 }), holds), { seed: 3, numRuns: 1000 });
});
