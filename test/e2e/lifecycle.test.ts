import { test } from 'node:test';
import { byPuppet, lifecycleDrill } from '../support/lifecycle-drill.ts';
import { LONG } from '../support/long.ts';

test('a PRD reaches Done through all seven phases, with one bounce', { skip: LONG }, (t) =>
  lifecycleDrill(t, byPuppet),
);
