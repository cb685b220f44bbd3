import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { packageFile } from '../../src/platform/package-files.ts';
import { rig, task } from '../support/rig.ts';

test('a reader may leave early, but output that a full disk cuts off is a failure', async (t) => {
  const project = await rig(t, { tasks: Array.from({ length: 1000 }, (_, index) => task(`t${index}`)) });
  const shell = (line) => {
    const args = ['-c', line, process.execPath, packageFile('dist', 'taskbus.cjs')];
    return spawnSync('sh', args, { cwd: project.root, env: project.env, encoding: 'utf8' }).stderr;
  };
  const status = '"$0" "$1" status --json';
  assert.equal(shell(`{ ${status}; echo $? >&2; } | head -c 1`), '0\n');
  assert.match(shell(`ulimit -f 1; ${status} > "$OUTSIDE/out"; echo $? >&2`), /is cut off: EFBIG.*\n1\n$/);
});
