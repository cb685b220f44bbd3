import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rig, task } from '../support/rig.ts';

test("a check that the task's own subtask turned red is not excused, even if only its paths call for it", async (t) => {
  const steps = {
    plan: { mode: 'strategic-planner', next: 'gate' },
    gate: { checks: 'all', outcomes: { pass: 'coverage' } },
    coverage: { checks: 'coverage' },
  };
  const checks = {
    lint: { run: 'echo old complaint; false', paths: ['feature.txt'] },
    coverage: { run: 'test ! -f feature.txt', on_demand: true },
  };
  const agent = ({ taskId }) =>
    taskId === 't'
      ? { files: {}, result: { planned_subtasks: [{ description: 'Build it' }] } }
      : { files: { 'feature.txt': 'x\n' } };
  const project = await rig(t, { git: true, tasks: [task('t', { flow: { steps } })], config: { checks }, agent });
  const { events } = await project.exits(1, 'run', '--json');
  const [gate, coverage] = events.where({ type: 'checked', taskId: 't' });
  assert.match(`${gate.outcome} ${gate.reason}`, /^pass The check "lint" was red before/);
  assert.equal(coverage.outcome, 'fail');
});

test("a test that a subtask broke outside its check's paths is no old failure", async (t) => {
  const tap = (name) =>
    `echo 1..2; echo ok 1 - fine; test -e ${name} && echo not ok 2 - ${name} && exit 1; echo ok 2 - ${name}`;
  const checks = { lint: 'true', web: { run: tap('lib'), paths: ['web'] }, api: { run: tap('old'), paths: ['api'] } };
  const agent = ({ taskId }) =>
    taskId === 't'
      ? { files: {}, result: { planned_subtasks: [{ description: 'Build it' }] } }
      : { files: { lib: '' }, result: { usage: { cost_usd: 2 } } };
  const tasks = [task('t', { suggested_mode: 'strategic-planner' })];
  const project = await rig(t, { git: true, tasks, files: { old: '' }, config: { checks }, agent });
  const { stdout } = await project.exits(0, 'run', '--yes');
  assert.match(stdout, /t {2}Done .*unproven: .* too narrow: web; excused for old failures: old$/m);
  assert.match((await project.exits(0, 'show', 't')).stdout, /^Spend of its subtasks: \$2\.00/m);
});

test('a request of one task gets every check, whatever its paths', async (t) => {
  const checks = { web: { run: 'test ! -e lib', paths: ['web'] } };
  const config = { checks, retry: { times: 0 } };
  const project = await rig(t, { git: true, config, agent: () => ({ files: { lib: '' } }) });
  assert.match((await project.exits(1, 'run', 'Add lib', '--mode', 'coder-monk')).stdout, /The check "web" failed/);
  assert.equal(project.read('lib'), undefined);
});

test('a deploy names the judged commit, and code that came after it is judged before it is offered', async (t) => {
  const steps = {
    check: { checks: 'all', max_visits: 3, outcomes: { pass: 'offer' } },
    offer: {
      run: 'taskbus step deploy offer judged',
      read_only: true,
      outcomes: { configured: 'ask', changed: 'check' },
    },
    ask: { ask: 'Deploy now?', outcomes: { approve: 'deploy' } },
    deploy: { run: 'taskbus step deploy run', changes_code: false, outcomes: { deployed: 'end', unapproved: 'offer' } },
  };
  const project = await rig(t, {
    git: true,
    tasks: [task('t', { flow: 'ship' })],
    files: { 'app.txt': 'one\n', '.state/flows/ship.yaml': { steps } },
    config: { checks: { test: 'cat app.txt >> "$OUTSIDE/checked"' }, deploy: { run: 'cp app.txt "$OUTSIDE/live"' } },
  });
  const run = async (code) =>
    (await project.exits(code, 'run', '--json')).events.where({ type: 'question_asked' })[0]?.question;
  const approve = (question) =>
    project.write({ [`.state/questions/${question.id}.json`]: { ...question, answer: 'approve' } });
  const offered = ({ details }) =>
    project.git('show', `${/^Ships: commit (\w+), which the gate has judged\n/.exec(details)[1]}:app.txt`);
  const first = await run(3);
  assert.equal(offered(first), 'one');

  project.write({ 'app.txt': 'two\n' });
  project.git('commit', '-m', 'Change it', 'app.txt');
  approve(first);
  const second = await run(3);
  assert.deepEqual([offered(second), project.read('../outside/live')], ['two', undefined]);
  assert.equal(project.read('../outside/checked'), 'one\ntwo\n');

  project.git('commit', '-am', 'Save the plan', '--allow-empty');
  approve(second);
  await run(0);
  assert.equal(project.read('../outside/live'), 'two\n');
});
