import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { routeByKeywords, routeByRule } from '../../src/core/catalog/routes.ts';

test('a rule settles only a request that says nothing else', () => {
  const rules = {
    "What's the status?": 'status',
    'Proceed, please.': 'proceed',
    'run the plan': 'proceed',
    'add a status page': undefined,
    'do not proceed': undefined,
  };
  for (const [request, rule] of Object.entries(rules)) assert.equal(routeByRule(request), rule, request);
});

test('keywords match whole words, and a request of no kind or of several is planned', () => {
  const catalog = { config: DEFAULT_CONFIG, modes: new Map() };
  const routes = {
    'Fix the crash on start': 'code',
    'a design doc for sync': 'design',
    'How does login work?': 'question',
    'add a prefix option': 'plan',
    'fix the flag and update the README': 'plan',
  };
  for (const [request, route] of Object.entries(routes))
    assert.equal(routeByKeywords(catalog, request), route, request);
});
