import assert from 'node:assert/strict';
import { test } from 'node:test';
import { minutesIn } from '../src/duration.js';

test('reads hours alone', () => assert.equal(minutesIn('2h'), 120));
test('reads minutes alone', () => assert.equal(minutesIn('45m'), 45));
test('refuses anything else', () => {
  for (const text of ['', 'soon', '1.5h']) assert.throws(() => minutesIn(text), /is not a duration/);
});
