import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { packageFile } from '../../src/platform/package-files.ts';

/** Whether each chunk of `taskbus --version` came from kept bytecode, after `pretence` has changed the process. */
function bytecodeUsed(pretence) {
  const script = `${pretence}; process.argv = ['node', 'taskbus', '--version'];
    const { scripts } = require(${JSON.stringify(packageFile('dist', 'taskbus.cjs'))});
    console.log(JSON.stringify([...scripts.values()].map((one) => one.cachedDataRejected === false)));`;
  const output = execFileSync(process.execPath, ['-'], { input: script, env: {}, encoding: 'utf8' });
  return [...new Set(JSON.parse(/^\[.*/m.exec(output)[0]))];
}

test('kept bytecode is used by the Node that built it, and by no other', () => {
  assert.deepEqual(bytecodeUsed(''), [true]);
  assert.deepEqual(bytecodeUsed("Object.defineProperty(process, 'version', { value: 'v20.0.0' })"), [false]);
  assert.deepEqual(bytecodeUsed(`process.execPath = ${JSON.stringify(packageFile('package.json'))}`), [false]);
});
