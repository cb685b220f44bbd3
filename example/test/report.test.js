import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asTable, totals } from '../src/report.js';

test('adds up each project', () => {
  const timesheet = '2026-03-02 website 1h\n2026-03-02 billing 2h\n2026-03-03 website 3h\n';
  assert.equal(asTable(totals(timesheet)), 'website  240 min\nbilling  120 min');
});
