import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { packageFile } from '../../src/platform/package-files.ts';
import { rig, task } from '../support/rig.ts';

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

test('status and next load one file of code, and no validator for a plan that taskbus saved', async (t) => {
  const list = `process.on('exit', () =>
    require('fs').writeFileSync('loaded', [...process.mainModule.exports.scripts.keys()].join('\\n')))`;
  const project = await rig(t, { tasks: [task('a'), task('b')], files: { 'list.cjs': list } });
  await project.exits(0, 'set', 'a', 'Blocked');
  project.env.NODE_OPTIONS = '--require ./list.cjs';
  for (const command of ['status --json', 'next']) {
    await project.exits(0, ...command.split(' '));
    assert.match(project.read('loaded'), /^.*main\.js.*$/, command);
  }
});
