import { test } from 'node:test';
import { stampede } from '../support/stampede.ts';

test('50 writers at once, from a stale lock and beside a coordinator, lose nothing and share no id', (t) =>
  stampede(t, { besideRun: true }));
