import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CheckRunner } from '../../src/checks/check-runner.ts';
import { sandboxUnavailable } from '../../src/platform/sandbox.ts';
import { checkedProject, siteWith, taskWith } from '../support/checked-project.ts';
import { bundledProgram, startProgram } from '../support/programs.ts';

test('with no sandbox to be had, off is silent, auto says so once and on refuses', async (t) => {
  // The bundle lies where the sandbox's package cannot be found.
  const program = bundledProgram(`
    import { sandboxFor } from './src/checks/sandbox-policy.ts';
    for (const sandbox of ['off', 'auto', 'auto', 'on']) {
      const said = [];
      const policy = await sandboxFor({ sandbox, sandbox_allow: {} }, (text) => said.push(text)).catch((e) => e.name);
      console.log(JSON.stringify([sandbox, policy, ...said]));
    }`);
  const { line } = startProgram(t, [process.execPath, program], { env: {} });
  assert.equal(await line(), '["off",null]');
  assert.match(await line(), /^\["auto",null,"Commands that a model wrote run with no sandbox\. [^\\]+"\]$/);
  assert.equal(await line(), '["auto",null]');
  assert.equal(await line(), '["on","TaskbusError"]');
});

test("a task's verify runs in the sandbox", { skip: await sandboxUnavailable() }, async () => {
  delete process.env.SANDBOX_RUNTIME;
  const runner = new CheckRunner(checkedProject({}, { sandbox: 'on' }).options);
  const task = taskWith({ verify: 'touch "$TASKBUS_TASK_ID"; exit "$((SANDBOX_RUNTIME * 7))"' }, 'written');
  const site = siteWith({});
  await runner.prepareSandbox();
  assert.match((await runner.runVerify(site, task)).details, /exit code 7/);
  assert.ok(existsSync(join(site.folder, 'written')));
});
