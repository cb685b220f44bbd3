import { test } from 'node:test';
import { byModel, lifecycleDrill } from './support/lifecycle-drill.ts';

test('the built-in agent takes a PRD through all seven phases, with one bounce', (t) => lifecycleDrill(t, byModel));
