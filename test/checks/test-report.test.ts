import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseTestReport } from '../../src/checks/test-report.ts';
import { runShell } from '../../src/platform/shell.ts';
import { folderWith } from '../support/programs.ts';

const SUITE = `
  const { describe, it } = require('node:test');
  describe('cart', () => {
    it('adds', () => {});
    describe('tax', () => it('rounds', () => { throw new Error('<no>\\nnot ok 9 - decoy'); }));
    it.skip('later', () => {});
  });`;

for (const [reporter, passed, failed] of [
  ['tap', 'cart > adds', 'cart > tax > rounds'],
  ['junit', 'cart > test > adds', 'cart > tax > test > rounds'],
]) {
  test(`reads the ${reporter} that node:test writes`, async () => {
    const options = { cwd: folderWith({ 'a.cjs': SUITE }), timeoutSeconds: 60, env: { NODE_TEST_CONTEXT: undefined } };
    const { output } = await runShell(`"${process.execPath}" --test-reporter=${reporter} a.cjs`, options);
    assert.deepEqual(await parseTestReport(output), { passed: [passed], failed: [failed], ran: 2, complete: true });
  });
}

test('in JUnit XML an error is a failure', async () => {
  const xml = `\uFEFF<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest">
    <testcase classname="tests.a" name="test_x[1]" time="0.1"><system-out>hi</system-out></testcase>
    <testcase classname="tests.b" name="test_x[1]"><error message="fixture">trace</error></testcase>
    <testcase classname="tests.b" name="test_y"><skipped/></testcase></testsuite></testsuites>`;
  const { passed, failed } = await parseTestReport(xml);
  assert.deepEqual([passed, failed], [['pytest > tests.a > test_x[1]'], ['pytest > tests.b > test_x[1]']]);
  assert.equal(await parseTestReport(xml.slice(0, -30)), undefined);
});

test('every suite of one command is read, amid other output', async () => {
  const output = '> a@1 test\n\nTAP version 13\nnot ok 1 - a\n1..1\nnpm error\nTAP version 14\n1..1\nnot ok 1 - b\n';
  assert.deepEqual(await parseTestReport(output), { passed: [], failed: ['a', 'b'], ran: 2, complete: true });
});

test('TAP that bails out, stops short or runs past its plan is incomplete', async () => {
  for (const text of ['1..1\nok 1\nBail out!\n', '1..2\nok 1\n', '1..1\nok 1\n1..1\nnot ok 1\n']) {
    assert.equal((await parseTestReport(text)).complete, false, text);
  }
});

test('other output is no report', async () => {
  for (const text of ['', 'ok then\nFAIL\n', '<html></html>', '<testsuites/>', '1..0\n']) {
    assert.equal(await parseTestReport(text), undefined, text);
  }
});
