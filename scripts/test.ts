import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { PATH_WITHOUT_AGENTS } from '../test/support/path-without-agents.ts';
import { bundleTests } from './bundle-tests.ts';

process.env.PATH = PATH_WITHOUT_AGENTS;
// This triples the time that Node takes to start, and no test's Node uses the network.
delete process.env.NODE_EXTRA_CA_CERTS;

/** These start first, so that no core idles at the end. */
const LONGEST = /real-runners|web.page|releases|workspaces/;

// Node 20 finds no TypeScript tests by itself, and calls that a success.
const folder = fileURLToPath(new URL('../test', import.meta.url));
const { values, positionals: filters } = parseArgs({ options: { all: { type: 'boolean' } }, allowPositionals: true });
if (values.all) process.env.TASKBUS_LONG_TESTS = '1';
const sources = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
  .sort((a, b) => Number(LONGEST.test(b)) - Number(LONGEST.test(a)))
  .map((file) => join(folder, file));

// A few tests run from their source, so that a failure names its line.
const files = filters.length > 0 ? sources : await bundleTests(folder, sources);
// Each start of git copies the test's page tables, and a small young heap keeps those short.
if (files !== sources) process.execArgv = ['--max-semi-space-size=2'];

const count = { passed: 0, failed: 0, skipped: 0 };
const events = run({ files, concurrency: availableParallelism() + 1, timeout: 600_000 });
events.on('test:pass', (test) => {
  if (test.details.type !== 'suite') count[test.skip ? 'skipped' : 'passed']++;
});
events.on('test:fail', () => count.failed++);
const report = events.compose(new spec());
report.pipe(process.stdout);
await finished(report);

console.log(`${count.passed} passed, ${count.failed} failed, ${count.skipped} skipped`);
process.exitCode = count.failed > 0 || count.passed === 0 ? 1 : 0;
