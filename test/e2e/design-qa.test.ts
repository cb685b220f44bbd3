import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { rig, task } from '../support/rig.ts';
import { simulate } from '../support/simulator.ts';
import { exampleUxSpec } from '../support/ux-spec.ts';

const UX = '.state/design/ux.yaml';
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('drafts from the rules and from a model hold the gate, and only those accepted are made', async (t) => {
  const spec = exampleUxSpec();
  spec.pages[1].links = ['basket'];
  spec.pages[1].states.empty = '';
  const agent = ({ step, brief }) => {
    if (step === 'critique') return { result: { questions: ['Nobody can sign out. Add it to the menu.'] } };
    if (/^The page "orders" has a dead link/m.test(brief)) spec.pages[1].links = [];
    return { files: { [UX]: stringify(spec) }, result: { outcome: step === 'write' ? 'written' : undefined } };
  };
  const tasks = [task('qa', { flow: 'design-qa' }), task('build', { dependencies: ['qa'], status: 'Pending' })];
  const project = await rig(t, { tasks, agent, git: true, config: { design: { pass_score: 95 } } });
  const { events } = await project.exits(3, 'run', '--yes', '--json');
  const drafts = events.where({ type: 'question_asked' }).map(({ question }) => question);
  assert.deepEqual(
    drafts.map(({ question }) => question.split('. ')[0]),
    ['The page "orders" has a dead link to "basket"', 'The page "orders" has no empty state', 'Nobody can sign out'],
  );
  assert.match(drafts[0].details, /scores 89 of 100, and 95 passes \(hierarchy 50, components 100/);

  await project.exits(0, 'approve', drafts[0].id);
  await project.exits(3, 'run', '--only', 'qa');
  const [line] = (await project.json('status')).tasks;
  assert.deepEqual([line.phase, line.gate_lacks], ['design-qa', ['Your decision on 2 proposals.']]);
  assert.deepEqual(
    Object.values(project.statuses()),
    ['In Progress', 'Pending', 'Done'],
    'It would pass, and is held.',
  );

  const rejected = await project.exits(0, 'reject', '--all');
  const last = await project.exits(0, 'run', '--only', 'qa');
  assert.match(rejected.stdout + last.stdout, /passed: The UX spec scores 97 of 100/);
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Pending', 'Done']);
  assert.doesNotMatch(project.git('show', `HEAD:${UX}`), /basket/);
  assert.deepEqual((await project.json('impact')).changes, [], 'Its own fixes are no edit to follow through.');
});

test('accepted drafts take turns at the spec, and one that fails holds up no other', () => {
  const draft = (id, files) => ({
    ...task(id, { parentTaskId: 'qa', files }),
    progress: { revision: 1, status: 'Pending', proposal: id },
  });
  const world = simulate({
    tasks: [task('qa'), draft('a', [UX]), draft('b', [UX]), draft('c', [UX]), draft('other', ['x'])],
    jobs: 4,
    config: { retry: { times: 0, escalate: false } },
    agent: ({ taskId }) => (taskId === 'b' ? { status: 'Failed' } : {}),
  });
  assert.deepEqual(
    world.running.map(({ taskId }) => taskId),
    ['a', 'other'],
  );
  assert.equal(world.run().task('c').status, 'Done');
});

test('the validator of a UI task sees the screenshots of its change', async (t) => {
  const finish = (input) => ({ name: 'finish', input: { status: 'Done', ...input } });
  const model = ({ brief, turn }) => {
    const path = /Files: (\S+\.png)/.exec(brief)?.[1];
    if (!path) return { calls: [{ name: 'write', input: { path: 'page.txt', content: PIXEL } }, finish()] };
    return { calls: [turn === 0 ? { name: 'read', input: { path } } : finish({ outcome: 'validated' })] };
  };
  const screenshot = 'base64 -d < page.txt > "$TASKBUS_SCREENSHOTS/home.png"';
  const tasks = [task('page', { flow: 'ui' })];
  const project = await rig(t, { tasks, model, git: true, config: { design: { screenshot } } });
  await project.exits(0, 'run');
  const [, image] = project.server.requests.at(-1).body.messages.at(-1).content[0].content;
  assert.deepEqual(image, { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } });
  assert.equal(project.task('page').status, 'Validated');
  assert.match(project.git('ls-files'), /\.state\/reports\/screenshots\/page\/home\.png/);
});
