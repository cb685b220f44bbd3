import { test } from 'node:test';
import { byPuppet, lifecycleDrill } from '../support/lifecycle-drill.ts';

test('a PRD reaches Done through all seven phases, with one bounce', (t) => lifecycleDrill(t, byPuppet));
