import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ownerFinder } from '../../src/core/plan/identity.ts';

test("a reused id changes hands at a whole second, so the deleted task's last commit is never the new one's", () => {
  const ownerOf = ownerFinder([{ taskId: 'a', progress: { since: '2026-05-01T10:00:05.020Z' } }]);
  const times = ['10:00:04Z', '10:00:04.999Z', '10:00:05Z', '12:00:05+02:00', '10:00:06Z'];
  assert.deepEqual(
    times.map((time) => ownerOf('a', `2026-05-01T${time}`)?.taskId),
    [undefined, undefined, 'a', 'a', 'a'],
  );
});
