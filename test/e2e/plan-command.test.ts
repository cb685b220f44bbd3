import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOLD, rig, task } from '../support/rig.ts';

const leaf = (subject, fields) => ({
  taskId: `TEMP:feat:${subject}`,
  description: `Do ${subject}`,
  deliverable: subject,
  acceptance_criteria: 'Its test passes.',
  estimated_minutes: 30,
  ...fields,
});
const inStory = { parentTaskId: 'TEMP:story:share' };
const FRAME = [
  leaf('skeleton'),
  { taskId: 'TEMP:epic:recipes', description: 'Recipes', dependencies: ['TEMP:feat:skeleton'] },
  { taskId: 'TEMP:story:share', description: 'Share a recipe', parentTaskId: 'TEMP:epic:recipes' },
];
const PARTS = [leaf('form', { ...inStory, verify: 'true' }), leaf('list', inStory)];
const scripted =
  (replies) =>
  ({ step }) => ({ result: replies[step]?.shift() ?? {} });

function answerInItsFile(project, answer) {
  const file = `.state/questions/${project.task('010').progress.question}.json`;
  project.write({ [file]: { ...JSON.parse(project.read(file)), answer } });
}

test('an idea leads through an interview to a spec and a plan, and an oversized leaf is split again', async (t) => {
  const agent = scripted({
    read: [{ outcome: 'sketch', summary: 'It does not say who may post.' }],
    probe: [{ outcome: 'ask', questions: ['Who may post a recipe?'] }, { outcome: 'enough' }],
    specify: [{ summary: '## Requirements\n- R1: Members post recipes.' }],
    plan: [
      { planned_subtasks: [...FRAME, leaf('everything', { ...inStory, estimated_minutes: 120 })] },
      { planned_subtasks: [...FRAME, ...PARTS] },
    ],
  });
  const project = await rig(t, { agent });
  assert.match((await project.exits(3, 'plan', 'a recipe site')).stdout, /How big should this be.*who may post/s);
  assert.match((await project.exits(0, 'answer', '010', 'prototype')).stdout, /What matters most.* ease-of-use/s);
  answerInItsFile(project, 'that my aunt can use it');
  assert.match((await project.exits(3, 'plan')).stdout, /\? Who may post a recipe\?/);
  answerInItsFile(project, 'Members only');
  const { stdout } = await project.exits(3, 'plan', 'a recipe site');

  const briefs = (step) => project.attempts.where({ step }).map(({ brief }) => brief);
  assert.match(briefs('specify')[0], /prototype.*my aunt.*Members only/s);
  assert.match(briefs('plan')[1], /TEMP:feat:everything is estimated at 120 minutes, and the most is 45\. Split it/);
  assert.match(project.read('.state/specs/010#task#recipe_site.md'), /R1: Members post/);
  assert.match(
    stdout,
    /\n {2}030:epic:recipes\n.*\n {4}040:story:share\n.*\n {6}050:feat:form +\(30 min\).*runs: true/s,
  );

  await project.exits(3, 'plan');
  assert.deepEqual(briefs('work'), [], 'planning again approves nothing');
  await project.exits(0, 'run');
  assert.deepEqual(
    project.attempts.where({ step: 'work' }).map(({ taskId }) => taskId),
    ['020:feat:skeleton', '050:feat:form', '060:feat:list'],
  );
  assert.deepEqual(Object.values(project.statuses()), Array(6).fill('Done'));
});

test('a complete document needs no interview, and a long one reaches the worktree whole', async (t) => {
  const prd = `# Recipes\n\n${'Members post recipes.\n'.repeat(3000)}The last word.\n`;
  const replies = scripted({ read: [{ outcome: 'complete' }], plan: [{ planned_subtasks: [leaf('form')] }] });
  const agent = (attempt) => ({
    ...replies(attempt),
    shell: attempt.step === 'read' && `cp ${/\.state\/specs\/\S+\.md/.exec(attempt.brief)[0]} "$OUTSIDE/seen"`,
  });
  const project = await rig(t, { git: true, agent });
  assert.match((await project.exits(2, 'plan', 'prd.md')).stderr, /There is no file .*prd\.md/);
  project.write({ 'prd.md': prd });
  const { events } = await project.exits(3, 'plan', 'prd.md', '--json');
  assert.deepEqual(
    events.where({ type: 'question_asked' }).map(({ question }) => question.kind),
    ['plan'],
  );
  assert.equal(project.read('../outside/seen'), prd);
  assert.doesNotMatch(JSON.stringify(events.where({ type: 'notice' })), /will not see/);
});

test('split cuts a task into parts that keep its bounds, and its dependents wait for them', async (t) => {
  const plans = [
    [leaf('api', { estimated_minutes: 40 }), { description: 'The rest' }],
    [leaf('api'), leaf('page')],
  ];
  const agent = scripted({ split: plans.map((planned_subtasks) => ({ taskId: 'big', planned_subtasks })) });
  const big = task('big', { suggested_mode: 'backend-specialist', must_not_modify: ['package.json'] });
  const project = await rig(t, { agent, tasks: [big, task('after', { dependencies: ['big'] })] });
  const { subtasks } = await project.json('split', 'big', 'the API first', '--minutes', '30');
  assert.match(project.attempts.all[1].brief, /the API first.*api is estimated at 40.*\[1\] has no deliverable/s);
  assert.deepEqual(subtasks[1].delegation_details.must_not_modify, ['package.json']);
  assert.match((await project.exits(2, 'split', 'big')).stderr, /has subtasks already/);

  await project.exits(0, 'run');
  assert.deepEqual(
    project.attempts.where({ step: 'work' }).map(({ taskId, mode }) => `${taskId} ${mode}`),
    ['010:feat:api backend-specialist', '020:feat:page backend-specialist', 'after coder-monk'],
  );
});

test('split sends a plan back twice and then changes nothing, also for a blocked subtask that waits for another', async (t) => {
  const plans = [
    [leaf('api')],
    [leaf('api', { dependencies: ['after'] }), leaf('page')],
    [],
    [leaf('api'), leaf('page')],
  ];
  const agent = scripted({ split: plans.map((planned_subtasks) => ({ planned_subtasks, summary: 'It is atomic.' })) });
  const tasks = [
    task('first', { status: 'Failed' }),
    task('epic', { status: 'Blocked', dependencies: ['first'] }),
    task('big', { status: 'Blocked', parentTaskId: 'epic', dependencies: ['first'] }),
    task('after', { dependencies: ['big'] }),
  ];
  const project = await rig(t, { agent, tasks, config: { max_attempts: 1 } });
  const before = project.read('project_overview.json');
  assert.match(
    (await project.exits(2, 'split', 'big')).stderr,
    /third plan was refused too: There are none.*It is atomic/,
  );
  assert.match(project.attempts.all[1].brief, /There must be at least 2/);
  assert.match(project.attempts.all[2].brief, /refused.*cycle/s);
  assert.equal((await project.json('split', 'big', '--dry-run')).subtasks.length, 2);
  assert.equal(project.read('project_overview.json'), before);
});

test('a split or a question whose terminal closes ends its agent, and changes nothing', async (t) => {
  const project = await rig(t, { agent: () => HOLD, tasks: [task('big')] });
  const before = project.read('project_overview.json');
  for (const [step, ...args] of [
    ['split', 'split', 'big'],
    ['answer', 'ask', 'where are prices rounded?'],
  ]) {
    const command = project.start(...args);
    const attempt = await project.attempts.until({ step });
    assert.equal((await command.kill('SIGHUP')).code, 130);
    await attempt.ended;
  }
  assert.equal(project.read('project_overview.json'), before);
  assert.deepEqual((await project.json('inbox')).questions, []);
});
