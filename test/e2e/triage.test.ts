import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rig, task } from '../support/rig.ts';

const finish = (result) => ({ calls: [{ name: 'finish', input: { status: 'Done', ...result } }] });

/** A shell script as the agent, at a tenth of the puppet's cost. It routes `go to <route>`, and logs who was called. */
const ROUTER = `#!/bin/sh
echo "$TASKBUS_MODE $TASKBUS_TIER" >> called.log
if [ -z "$TASKBUS_TASK_ID" ]; then
  printf '{"status":"Done","outcome":"%s"}' "$(sed -n 's/^go to //p')"
else
  printf '{"taskId":"%s","status":"Done","summary":"%s has spoken"}' "$TASKBUS_TASK_ID" "$TASKBUS_MODE"
fi > "$TASKBUS_RESULT"
`;
const routed = {
  config: { runner: 'router', runners: { router: { command: ['./router'] } } },
  files: { router: ROUTER },
};

test('each route leads from the cheap tier to its mode, and the answer is printed', async (t) => {
  const project = await rig(t, { ...routed, tasks: [task('unrelated')] });
  const routes = {
    code: 'coder-monk standard',
    docs: 'docu-crafter cheap',
    design: 'solution-architect smart',
    ux: 'ux-specialist smart',
    question: 'researcher standard',
    plan: 'strategic-planner smart',
  };
  for (const [route, worker] of Object.entries(routes)) {
    project.write({ 'called.log': '' });
    const { stdout } = await project.exits(0, 'run', `go to ${route}`);
    // This planner returns no plan, and so is asked twice.
    const calls = `${worker}\n`.repeat(route === 'plan' ? 2 : 1);
    assert.equal(project.read('called.log'), `workflow-coordinator cheap\n${calls}`);
    assert.match(stdout, new RegExp(`^Route: ${route}$.*^${worker.split(' ')[0]} has spoken$`, 'ms'));
  }
  assert.equal(project.task('unrelated').status, 'Pending');
});

test('a small change is a fix unless its first word says otherwise', async (t) => {
  const project = await rig(t, routed);
  for (const request of ['Add a flag', 'The total is wrong']) await project.exits(0, 'run', '--mode', 'code', request);
  assert.deepEqual(Object.keys(project.statuses()), ['010:feat:add_flag', '020:fix:total_is_wrong']);
});

test('an unclear request asks and starts nothing, and goes on from the answer', async (t) => {
  const agent = ({ taskId, brief }) => {
    if (taskId) return { result: { usage: { cost_usd: 1 } } };
    const isClear = brief.includes('Answered: the README');
    const result = isClear ? { outcome: 'docs' } : { outcome: 'unclear', questions: ['Better what?'] };
    return { result: { ...result, usage: { cost_usd: 0.25 } } };
  };
  const project = await rig(t, { agent });
  const { events } = await project.exits(3, 'run', 'make it better', '--json');
  const [{ question }] = events.where({ type: 'question_asked' });
  assert.equal(question.question, 'Better what?');
  assert.deepEqual(project.statuses(), {});

  await project.exits(0, 'answer', question.id, 'the README');
  await project.exits(0, 'run');
  assert.match(project.attempts.where({ mode: 'docu-crafter' })[0].brief, /make it better.*the README/s);
  assert.deepEqual(Object.values(project.statuses()), ['Done']);
  assert.equal((await project.json('requests')).requests[0].spend.cost_usd, 1.5, 'both triages count');
});

test('when the model cannot triage, keywords decide and say so', async (t) => {
  const model = ({ brief }) =>
    brief.includes('# Route this request')
      ? { calls: [{ name: 'finish', input: { status: 'Failed', error_message: 'Not today' } }] }
      : finish({});
  const project = await rig(t, { model });
  const { stdout } = await project.exits(0, 'run', 'bring the changelog up to date');
  assert.match(stdout, /Route: docs, chosen by keyword rules because triage failed: .*Not today/);
  assert.equal(project.task('010').delegation_details.suggested_mode, 'docu-crafter');
  const [consulted] = project.server.requests;
  assert.equal(consulted.model, 'claude-haiku-5-5');
  assert.deepEqual(consulted.tools.toSorted(), ['finish']);
});

test('"status", "run the plan" and --mode are settled with no triage', async (t) => {
  const project = await rig(t, { ...routed, tasks: [task('a')] });
  assert.deepEqual((await project.json('run', 'Status?')).ready, ['a']);
  assert.equal(project.read('called.log'), undefined);
  await project.exits(0, 'run', 'run the plan');
  await project.exits(0, 'run', '--mode', 'docu-crafter', 'go to code');
  assert.equal(project.read('called.log'), 'coder-monk standard\ndocu-crafter cheap\n');
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Done']);
});

test('an empty request is refused, and so is a flag among unquoted words, which would be taken out of them', async (t) => {
  const project = await rig(t);
  const { stderr } = await project.exits(2, 'run', 'add', 'a', '--yes', 'flag');
  assert.match(stderr, /read as "add a flag".*quotes/s);
  await project.exits(2, 'run', '');
  assert.deepEqual([project.attempts.all, project.statuses()], [[], {}]);
  await project.exits(0, 'add', '--priority', 'P1', 'add', '--', 'a', '--yes', 'flag');
  assert.equal(project.task('010').description, 'add a --yes flag');
});
