import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rig, task } from '../support/rig.ts';

const FINISH = { calls: [{ name: 'finish', input: { status: 'Done' } }] };
const notify = 'echo "$TASKBUS_EVENT|$TASKBUS_TASK_ID|$TASKBUS_MESSAGE" >> told.log';

test('the budget pauses a run between attempts, and notify tells of the question, the pause and the end', async (t) => {
  const blocked = { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Tabs or $(spaces)?' } };
  const agent = ({ taskId }) => ({ result: { usage: { cost_usd: 0.6 }, ...(taskId === 'a' && blocked) } });
  const project = await rig(t, { tasks: ['a', 'b', 'c'].map((id) => task(id)), agent, config: { notify } });
  const { summary } = await project.exits(3, 'run', '--budget', '1', '--json');
  assert.deepEqual(project.statuses(), { a: 'Blocked', b: 'Done', c: 'Pending' });
  assert.deepEqual([summary.spend.cost_usd, summary.spend.by_task.b.cost_usd], [1.2, 0.6]);
  assert.equal(project.attempts.all[1].env.TASKBUS_BUDGET_USD, '0.4000');
  assert.match(
    project.read('told.log'),
    /^question\|a\|.*Tabs or \$\(spaces\)\?.*\npause\|\|The budget of \$1\.00 .*\nend\|\|1 finished, 2 open; exit code 3\.\n$/,
  );
});

test('the budget stops the built-in agent inside an attempt, and the next run continues its conversation', async (t) => {
  const model = ({ turn }) => ({
    ...(turn < 3 ? { calls: [{ name: 'write', input: { path: `${turn}.txt`, content: 'x' } }] } : FINISH),
    usage: { input_tokens: 100_000, output_tokens: 10_000 },
  });
  const config = { prices: { 'claude-sonnet-5-6': { input: 1, output: 10 } }, retry: { times: 0 } };
  const project = await rig(t, { tasks: [task('a')], model, config });
  const { stdout } = await project.exits(3, 'run', '--budget', '0.3');
  assert.match(
    stdout,
    /Spend: \$0\.40, 220,000 tokens.*coder-monk \$0\.40.*claude-sonnet-5-6 \$0\.40.*budget of \$0\.30/s,
  );
  assert.deepEqual(
    ['1.txt', '2.txt'].map((file) => project.read(file)),
    ['x', undefined],
  );

  await project.exits(0, 'run');
  assert.deepEqual(
    project.server.requests.map(({ turn }) => turn),
    [0, 1, 2, 3],
  );
  assert.equal(project.task('a').progress.cost_usd, 0.8);
});

test('an unknown price shows as unknown, and a rate limit costs no retry', async (t) => {
  const replies = [{ status: 429, retryAfter: 0 }, FINISH];
  const config = { models: { standard: 'home-made' }, retry: { times: 0 } };
  const project = await rig(t, { tasks: [task('a')], model: () => replies.shift(), config });
  const { stdout } = await project.exits(0, 'run');
  assert.match(stdout, /The price of home-made is unknown.*Spend: cost unknown, [\d,]+ tokens/s);
  assert.doesNotMatch(stdout, /\$0\.00/);
  assert.equal((await project.json('status')).spend.unknown_cost, true);
});

test('a 401 stops the run at once with the remedy, and fails no task', async (t) => {
  const project = await rig(t, { tasks: [task('a'), task('b')], model: () => ({ status: 401 }) });
  const { stdout } = await project.exits(2, 'run');
  assert.match(stdout, /Set ANTHROPIC_API_KEY to a valid key/);
  assert.equal(project.server.requests.length, 1);
  assert.deepEqual(project.statuses(), { a: 'Pending', b: 'Pending' });

  const triage = await project.exits(2, 'run', 'fix the typo');
  assert.match(triage.stdout, /Set ANTHROPIC_API_KEY to a valid key/);
  assert.deepEqual(Object.keys(project.statuses()), ['a', 'b']);
});

test('with no key and no other runner, run says how to get going and changes nothing', async (t) => {
  const project = await rig(t, { tasks: [task('a')], config: { runner: 'anthropic' } });
  const before = project.read('project_overview.json');
  for (const request of [[], ['add a flag']]) {
    const { stderr } = await project.exits(2, 'run', ...request);
    assert.match(stderr, /ANTHROPIC_API_KEY.*ANTHROPIC_BASE_URL.*taskbus demo/s);
  }
  assert.equal(project.read('project_overview.json'), before);
});
