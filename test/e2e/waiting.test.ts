import assert from 'node:assert/strict';
import { test } from 'node:test';
import { timeSpent } from '../../src/core/report/time-spent.ts';
import { calling } from '../support/agent-rig.ts';
import { HOLD, rig, task } from '../support/rig.ts';

/** Goes on once the test has written the file of that name outside the project. */
const untilWritten = (name) => `until [ -e "$OUTSIDE/${name}" ]; do sleep 0.02; done`;

function planning(project) {
  return ({ step, mode }) => {
    if (step === 'triage') return { result: { outcome: 'plan' } };
    if (mode === 'strategic-planner') {
      project().write({ '../outside/planned': '' });
      return { result: { planned_subtasks: [{ description: 'Code it' }] } };
    }
    if (mode === 'coder-monk') project().write({ '../outside/coded': '' });
    return mode === 'coder-monk' ? { files: { made: '1' } } : {};
  };
}

test('setup runs beside triage and planning, and a slow check of the base beside the coder', async (t) => {
  const config = { setup: untilWritten('planned'), checks: { test: untilWritten('coded') } };
  const project = await rig(t, { git: true, config, agent: planning(() => project) });
  const { events } = await project.exits(0, 'run', 'Build it', '--yes', '--json');
  assert.deepEqual(
    events
      .where(({ type, seconds }) => type === 'phase' && !seconds)
      .map(({ phase }) => phase)
      .sort(),
    ['base', 'setup', 'triage'],
  );
  assert.equal(project.read('made'), '1');
  assert.match(events.where({ type: 'activity' })[0]?.text, /Waiting for its worktree/);
});

test('the validator works beside slow checks, and is stopped when they fail', async (t) => {
  const agent = ({ step, number }) => {
    if (step === 'write') return { files: { made: number === 1 ? 'bad' : 'good' } };
    project.write({ '../outside/judging': '' });
    return number === 2 ? HOLD : { result: { outcome: 'validated' } };
  };
  // Three seconds on the unchanged code make it a slow check.
  const base = '[ -e "$OUTSIDE/timed" ] || sleep 3; : > "$OUTSIDE/timed"';
  const config = { checks: { test: `${base}; [ -e made ] || exit 0; ${untilWritten('judging')}; grep good made` } };
  const project = await rig(t, { git: true, config, agent, tasks: [task('a', { flow: 'validated' })] });
  await project.exits(0, 'run', '--jobs', '2');
  assert.deepEqual(
    project.attempts.all.map(({ step }) => step),
    ['write', 'validate', 'write', 'validate'],
  );
  assert.deepEqual([project.read('made'), project.task('a').status], ['good', 'Validated']);
});

test("the coder's worktree is set up while the planner works", async (t) => {
  const agent = ({ mode }) =>
    mode === 'strategic-planner'
      ? {
          shell: 'until [ "$(grep -c . "$OUTSIDE/runs")" = 2 ]; do sleep 0.02; done',
          result: { planned_subtasks: [{ description: 'Code it' }] },
        }
      : { shell: 'cp installed made' };
  const project = await rig(t, {
    git: true,
    files: { '.gitignore': 'installed\n', '../outside/runs': '' },
    tasks: [task('a', { suggested_mode: 'strategic-planner' })],
    config: { setup: 'echo 1 > installed; echo ran >> "$OUTSIDE/runs"' },
    agent,
  });
  await project.exits(0, 'run', '--yes', '--jobs', '1');
  assert.deepEqual([project.read('made'), project.read('../outside/runs')], ['1\n', 'ran\nran\n']);
});

test('a setup that turns out broken after triage stops the run before any coder is paid', async (t) => {
  const project = await rig(t, {
    git: true,
    config: { setup: `${untilWritten('planned')}; exit 1` },
    agent: planning(() => project),
  });
  assert.match((await project.exits(2, 'run', 'Build it', '--yes')).stdout, /The setup command .* failed/);
  assert.deepEqual(project.attempts.where({ mode: 'coder-monk' }), []);
});

test("packages are copied to an agent's worktree, unless they hold the path of their folder", async (t) => {
  for (const [folder, runs] of [
    ['left-pad', 1],
    ['.pnpm', 2],
  ]) {
    const files = {
      '.gitignore': 'node_modules\n',
      '../outside/install': `#!/bin/sh\nmkdir -p node_modules/${folder}; echo 1 > node_modules/${folder}/a; echo >> "$OUTSIDE/runs"`,
    };
    const agent = () => ({ shell: `cp node_modules/${folder}/a made` });
    const project = await rig(t, {
      git: true,
      files,
      agent,
      tasks: [task('a')],
      config: { setup: 'install', checks: { test: 'true' } },
    });
    project.env.PATH = `${project.outside}:${project.env.PATH}`;
    await project.exits(0, 'run');
    assert.deepEqual([project.read('made'), project.read('../outside/runs').length], ['1\n', runs]);
  }
});

test('triage and a coder are sent only the tools and fields that they can use', async (t) => {
  const model = ({ tools, turn }) => {
    if (!tools.includes('write')) return calling('finish', { status: 'Done', outcome: 'code' });
    return turn === 0 ? calling('write', { path: 'a', content: '1' }) : calling('finish', { status: 'Done' });
  };
  const project = await rig(t, { git: true, model });
  await project.exits(0, 'run', 'Add a line to the README');
  const [triage, coder] = project.server.requests;
  assert.deepEqual(triage.tools, ['finish']);
  assert.ok(JSON.stringify(triage.body).length <= 6000);
  assert.ok(JSON.stringify(coder.body).length <= 11_000);
});

test("the everyday commands load none of Node's streams, which would take a tenth of their time", async (t) => {
  const list = "process.on('exit', () => require('fs').writeFileSync('loaded', process.moduleLoadList.join('\\n')))";
  const project = await rig(t, { tasks: [task('a')], files: { 'list.cjs': list } });
  project.env.NODE_OPTIONS = '--require ./list.cjs';
  for (const command of ['status --json', 'next', 'set a Blocked']) {
    await project.exits(0, ...command.split(' '));
    assert.match(project.read('loaded'), /^NativeModule fs$/m);
    assert.doesNotMatch(project.read('loaded'), /^NativeModule stream$/m, command);
  }
});

test("a task's time is told apart by what was waited for", () => {
  const events = [
    [0, { type: 'attempt_started', attempt: 1 }],
    [4, { type: 'phase', phase: 'setup', seconds: 4 }],
    [10, { type: 'attempt_ended', attempt: 1 }],
    [13, { type: 'phase', phase: 'checks', seconds: 3 }],
    [13, { type: 'question_asked', question: { id: 'q' } }],
    [73, { type: 'question_answered', questionId: 'q' }],
  ].map(([seconds, event]) => ({ time: new Date(seconds * 1000).toISOString(), taskId: 'a', ...event }));
  assert.deepEqual(timeSpent(events), { setup: 4, agents: 6, checks: 3, person: 60 });
});
