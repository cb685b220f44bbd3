import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AttemptTimer } from '../../src/runners/attempt-timer.ts';

const LIMITS = { attemptSeconds: 100, idleSeconds: 20, graceSeconds: 3, tokens: 1000 };

/** When and why an attempt that always shows these signs is ended. */
function ending(signs) {
  const patience = new AttemptTimer(LIMITS, 0);
  for (let second = 1; ; second++) {
    const why = patience.tick(second * 1000, { active: true, hasFinalResult: false, tokens: 999, ...signs });
    if (why) return `${why} at ${second}`;
  }
}

test('past its tokens an attempt has time to report, and to finish the command that it is in', () => {
  assert.equal(ending({}), 'timeout at 100');
  assert.equal(ending({ active: false }), 'idle at 20');
  assert.equal(ending({ tokens: 1000 }), 'tokens at 4');
  assert.equal(ending({ tokens: 1000, busy: 'command' }), 'timeout at 100');
});
