import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { packageFile } from '../../src/platform/package-files.ts';
import { rig } from '../support/rig.ts';

const AS_TERMINAL =
  'data:text/javascript,process.stdin.isTTY = process.stdout.isTTY = true; process.stdout.columns = 60;' +
  'process.stdin.setRawMode = () => {}';

/** Runs a command whose pipes pass for a terminal, and presses `keys` at its prompt. */
async function pressing(keys, project, ...args) {
  const options = { cwd: project.root, env: project.env, extendEnv: false, reject: false };
  const child = execa(
    process.execPath,
    ['--import', AS_TERMINAL, packageFile('dist', 'taskbus.cjs'), ...args],
    options,
  );
  let shown = '';
  child.stdout.on('data', (text) => {
    shown += text;
    if (shown.includes('Your answer') && child.stdin.writable) child.stdin.end(keys);
  });
  const { exitCode, stdout } = await child;
  return { exitCode, text: stripVTControlCharacters(stdout) };
}

test('Ctrl-C at the approval prompt stops the run and approves nothing, and Enter carries the plan out', async (t) => {
  const plan = {
    summary: 'words '.repeat(15),
    planned_subtasks: [{ description: 'Do', suggested_mode: 'coder-monk' }],
  };
  const project = await rig(t, { agent: ({ mode }) => ({ result: mode === 'strategic-planner' ? plan : {} }) });
  const args = ['run', '--mode', 'strategic-planner', 'add export'];
  const stopped = await pressing('\x03', project, ...args);
  assert.deepEqual([stopped.exitCode, Object.values(project.statuses())], [130, ['Blocked', 'Pending']]);
  assert.match(stopped.text, /^ {2}(words ){8}words\n {2}(words ){5}words$/m);

  const approved = await pressing('\r', project, ...args);
  assert.deepEqual([approved.exitCode, Object.values(project.statuses())], [0, ['Done', 'Done']]);
  assert.match(approved.text, /Carry out this plan/);
});
