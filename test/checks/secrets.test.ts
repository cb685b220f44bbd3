import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { test } from 'node:test';
import { findSecrets } from '../../src/checks/secrets.ts';
import { bundledProgram, startProgram } from '../support/programs.ts';

const noise = (length) => 'aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz'.repeat(2).slice(0, length);
const TOKEN = ['ghp', noise(36)].join('_');
const DISABLE = ['// secretlint', 'disable'].join('-');

/** A change to one file, from the lines of its diff. */
function diff(path, ...lines) {
  const marked = (...marks) => lines.filter((line) => marks.includes(line[0])).map((line) => line.slice(1));
  const content = marked(' ', '+').join('\n');
  return { path, kind: 'modified', addedLines: marked('+'), removedLines: marked('-'), content };
}
const valuesIn = async (...changes) => (await findSecrets(changes)).map(({ value }) => value);

test('an added secret is found once, with or without the whole file', async () => {
  const change = diff('a.js', ' // é\r', `+const a = "${TOKEN}";\r`, `+const b = "${TOKEN}";\r`);
  for (const content of [change.content, undefined]) {
    assert.deepEqual(await findSecrets([{ ...change, content }]), [{ path: 'a.js', rule: 'github', value: TOKEN }]);
  }
});

test('the value is the whole secret, so that masking leaves none of it', async () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).trim();
  const values = await valuesIn(
    diff('.env', `+AWS_SECRET_ACCESS_KEY = "${noise(40)}"`),
    diff('.npmrc', `+//example.com/:_authToken=${noise(44)}`),
    diff('key.pem', ...pem.split('\n').map((line) => `+${line}`)),
  );
  assert.deepEqual(values, [noise(40), noise(44), pem]);
});

test('a secret that was there, moved or was removed is not news, nor is a stock password', async () => {
  assert.deepEqual(await valuesIn(diff('a.js', ` a = "${TOKEN}"`, '+b = 1')), []);
  assert.deepEqual(await valuesIn(diff('a.js', `-a = "${TOKEN}"`), diff('b.js', `+b = '${TOKEN}'`)), []);
  assert.deepEqual(await valuesIn(diff('compose.yaml', '+url: postgres://postgres:postgres@db:5432/shop')), []);
});

test('a disable comment counts only if it was there before', async () => {
  assert.deepEqual(await valuesIn(diff('a.js', ` ${DISABLE}`, `+a = "${TOKEN}"`)), []);
  assert.deepEqual(await valuesIn(diff('a.js', `+${DISABLE}`, `+a = "${TOKEN}"`)), [TOKEN]);
  assert.deepEqual(await valuesIn(diff('a.js', `+a = "${TOKEN}" ${DISABLE}-line`)), [TOKEN]);
});

test('the rules and both report parsers work from a bundle, which also knows its own API key', async (t) => {
  const program = bundledProgram(`
    import { findSecrets } from './src/checks/secrets.ts';
    import { parseTestReport } from './src/checks/test-report.ts';
    const secrets = await findSecrets([{ path: 'a', addedLines: process.argv.slice(2), removedLines: [] }]);
    const reports = await Promise.all(['1..1\\nok - tap\\n', '<testcase name="xml"/>'].map(parseTestReport));
    console.log([...secrets.map(({ rule }) => rule), ...reports.map(({ passed }) => passed)].join(' '));`);
  const env = { ANTHROPIC_API_KEY: 'dummy-key-for-a-test' };
  const child = startProgram(t, [process.execPath, program, TOKEN, 'key: dummy-key-for-a-test'], { env });
  assert.equal(await child.line(), 'api-key github tap xml');
});
