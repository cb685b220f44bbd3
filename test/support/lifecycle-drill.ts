import assert from 'node:assert/strict';
import { rig } from './rig.ts';

const PRD = '# Greeter\n\nGreet a person by name, and a stranger as "friend". Nothing else.\n';
const REQUIREMENTS = '## Requirements\n- R1: Greets by name.\n- R2: Greets a stranger.\n## Scope\nNo translations.\n';
const SCENARIOS = '## Scenarios\n- Ada gets "Hello, Ada" (R1).\n';
const DECISION = '## Decision\nA function.\n## Options\n- A function\n- A service\n## Consequences\nNo state.';
const leaf = (subject, fields) => ({
  taskId: `TEMP:feat:${subject}`,
  description: `Write ${subject}`,
  deliverable: subject,
  acceptance_criteria: ['Its test passes.'],
  estimated_minutes: 10,
  ...fields,
});
const finding = (severity, detail) => ({ findings: [{ severity, detail }] });

/** By step, or by step and role: the replies in turn. After those, a step gives its best outcome. */
const script = () => ({
  specify: [{ summary: REQUIREMENTS + SCENARIOS }, { summary: `${REQUIREMENTS}${SCENARIOS}- "" gets "friend" (R2).` }],
  decide: [{ summary: DECISION }],
  interfaces: [{ summary: '`greet(name: string): string` serves R1 and R2.' }],
  'plan-work': [
    { planned_subtasks: [leaf('greet', { flow: 'build', context: 'Meets R1-R2.' })] },
    { planned_subtasks: [leaf('strangers')] },
  ],
  tests: [{ write: ['test/greet.txt', 'Hello, Ada\n'] }],
  implement: [{ write: ['greet.txt', 'Hello, Ada\n'] }],
  'review-docs': [finding('minor', 'The README has no example.')],
  'sort-findings': [{ planned_subtasks: [leaf('example', { suggested_mode: 'docu-crafter' })] }],
  work: [{ write: ['README.md', 'greet("Ada")\n'] }, { write: ['stranger.txt', 'Hello, friend\n'] }],
  'audit Code critic': [{ outcome: 'bounce', ...finding('major', 'R2 is not implemented.') }],
  lessons: [
    { summary: 'One bounce.', knowledge: [{ title: 'Empty names', text: 'An empty name means a stranger here.' }] },
  ],
});

/** `reply(brief)` as a model behind the built-in agent. */
export const byModel = (reply) => ({
  model({ brief, turn, said }) {
    // Work that is sent back goes on in its conversation, and is told only what is new.
    const { write, ...result } = reply(turn === 0 ? brief : `${said}\n${brief}`);
    const finish = { name: 'finish', input: { status: 'Done', ...result } };
    return { calls: [...(write ? [{ name: 'write', input: { path: write[0], content: write[1] } }] : []), finish] };
  },
});

/** The same as a bare program, which starts several times faster. */
export const byPuppet = (reply) => ({
  agent({ brief }) {
    const { write, ...result } = reply(brief);
    return { files: Object.fromEntries(write ? [write] : []), result };
  },
});

/** Takes a PRD through all seven phases of the lifecycle flow, with one bounce. */
export async function lifecycleDrill(t, by) {
  const [replies, briefs] = [script(), []];
  const reply = (brief) => {
    const [, role] = /^# Your role: (.*)$/m.exec(brief);
    const step = /^# This step: (.*)$/m.exec(brief)?.[1] ?? 'work';
    briefs.push({ step, brief });
    const outcome = /"<one of: ([^ >]+)/.exec(brief)?.[1];
    return { outcome, summary: 'Done.', ...(replies[`${step} ${role}`] ?? replies[step])?.shift() };
  };
  const deploy = { run: 'cat greet.txt stranger.txt >> "$OUTSIDE/live"', smoke: 'grep friend "$OUTSIDE/live"' };
  const project = await rig(t, { git: true, config: { deploy }, ...by(reply) });
  project.write({ 'prd.md': PRD });
  const gate = async () => (await project.json('status')).tasks.map(({ phase, gate_lacks }) => [phase, gate_lacks])[0];
  const told = (step) => briefs.filter((one) => one.step === step).map(({ brief }) => brief);
  const steps = [];
  const goOn = async (code, ...args) => {
    const { events } = await project.exits(code, ...args, '--yes', '--json');
    steps.push(...events.where({ type: 'attempt_started', taskId: '010:task:greeter' }).map(({ step }) => step));
    return events.where({ type: 'question_asked' }).at(-1)?.question;
  };
  const answer = (question, text) =>
    project.write({ [`.state/questions/${question.id}.json`]: { ...question, answer: text } });

  const design = await goOn(3, 'plan', 'prd.md', '--flow', 'lifecycle');
  assert.match(told('specify')[0], /a stranger as "friend"/);
  assert.match(told('specify')[1], /major finding: A scenario that names R2\./);
  assert.deepEqual(await gate(), ['plan', ['Your answer to its question.']]);
  assert.equal(project.overview().tasks.length, 1, '--yes approves no design');

  answer(design, 'approve');
  const release = await goOn(3, 'run');
  assert.match(told('plan-work')[1], /R2 is not implemented/);
  assert.match(project.read('.state/reports/010#task#greeter-findings.md'), /020:feat:greet\n\n- minor: The README/);
  const [, judged, commands] = /^Ships: commit (\w+), which the gate has judged\n(.*)$/s.exec(release.details);
  assert.equal(commands, `Deploy: ${deploy.run}\nSmoke test: ${deploy.smoke}`);
  assert.equal(project.git('show', `${judged}:stranger.txt`), 'Hello, friend');
  assert.match((await project.exits(0, 'status')).stdout, /Phase: deploy\. Its gate lacks:\n +- Your answer/);
  assert.equal(project.read('../outside/live'), undefined, '--yes approves no deploy');

  answer(release, 'approve');
  await goOn(0, 'run');
  const build = 'plan-work build-gate review-gate';
  const path = [
    'specify signal-gate specify signal-gate',
    'decide interfaces plan-gate design-review design-review',
    `${build} sort-findings review-gate audit audit audit`,
    `${build} audit audit audit merge-gate`,
    'offer-deploy deploy lessons wisdom-gate',
  ];
  assert.equal(steps.join(' '), path.join(' '));
  assert.deepEqual(Object.values(replies).flat(), []);
  assert.deepEqual(Object.values(project.statuses()), Array(4).fill('Done'));
  assert.equal(project.read('../outside/live'), 'Hello, Ada\nHello, friend\n');
  assert.match(
    project.git('ls-files'),
    /-decision\.md.*knowledge\/general\/empty-names.*-lessons\.md.*-merge\.md.*specs\//s,
  );
  assert.equal(project.git('status', '--porcelain'), '?? prd.md');
}
