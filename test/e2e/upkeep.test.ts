import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../src/platform/package-files.ts';
import { rig, task } from '../support/rig.ts';

const childrenOf = (project, parent) =>
  project.overview().tasks.filter(({ parentTaskId }) => parentTaskId === project.task(parent).taskId);

test('an audit finds a missing requirement and an unplanned dependency, mends the one and asks about the other', async (t) => {
  const manifest = (...names) => ({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) });
  /** It knows only what its brief says and what the code holds. */
  const audit = ({ brief }) => {
    const wanted = [...brief.matchAll(/Criterion: It exports (\w+)/g)].map(([, name]) => name);
    const unplanned = [...brief.matchAll(/- (\S+) in package\.json \((.*)\)/g)];
    return [
      ...wanted
        .filter((name) => !project.read('cart.js').includes(name))
        .map((name) => ({ severity: 'minor', kind: 'missing', detail: `cart.js lacks ${name}` })),
      ...unplanned.map(([, name, by]) => ({ severity: 'minor', kind: 'unplanned', detail: `${name} came by ${by}` })),
    ];
  };
  const agent = (attempt) => {
    if (attempt.mode === 'auditor') return { result: { findings: audit(attempt) } };
    if (attempt.mode === 'researcher') return {};
    if (attempt.mode === 'guardian-validator') return { result: { outcome: 'validated' } };
    if (attempt.mode === 'solution-architect') return { files: { '.state/specs/pad.md': 'We pad with left-pad.\n' } };
    if (attempt.taskId !== '010:feat:cart') return { files: { 'cart.js': 'total, discount\n' } };
    return { files: { 'cart.js': 'total\n', 'package.json': JSON.stringify(manifest('old', 'big.js')) } };
  };
  const project = await rig(t, {
    agent,
    config: { chores: { audit: 'end' } },
    files: { 'package.json': manifest('old') },
  });
  project.git('init', '-q', '-b', 'work');
  project.git('config', 'user.name', 'Tester');
  project.git('config', 'user.email', 'tester@example.com');
  project.git('add', 'package.json');
  project.git('commit', '-qm', 'Before the plan');
  const criteria = ['It exports total', 'It exports discount'];
  project.edit(({ tasks }) =>
    tasks.push(task('010:feat:cart', { description: 'A cart, with big.js', acceptance_criteria: criteria })),
  );
  await project.exits(0, 'run', '--only', '010');
  project.write({ 'package.json': manifest('old', 'big.js', 'left-pad'), 'export.js': 'csv\n' });
  project.write({ '.gitattributes': '* text\n', '.mcp.json': '{}\n', '.claude/agents/fixer.md': 'Fix.\n' });
  project.git('add', '-A');
  project.git('commit', '-qm', 'Pad');

  const facts = await project.json('audit', '--dry-run');
  assert.deepEqual(
    [facts.unplanned_dependencies.map(({ name }) => name), facts.unplanned_files.map(({ path }) => path)],
    [['left-pad'], ['export.js']],
  );
  assert.deepEqual([project.git('status', '--short'), project.attempts.all.length], ['', 1]);

  const { stdout } = await project.exits(3, 'audit');
  assert.match(stdout, /left-pad came by commit \w+, "Pad"\. Which should change: the code, the plan or both\?/);
  assert.match(project.read('.state/reports/020#chore#audit.md'), /minor, missing:\*\* cart.js lacks discount/);
  assert.deepEqual(
    childrenOf(project, '020').map(({ taskId, status }) => [taskId, status]),
    [['030:fix:cart_js_lacks_discount', 'Validated']],
  );

  // The amended spec explains the dependency, so the audit that ends the next run finds nothing.
  await project.exits(0, 'answer', '020', 'plan');
  project.edit(({ tasks }) => tasks.push(task('050:task:look', { suggested_mode: 'researcher' })));
  const { events } = await project.exits(0, 'run', '--json');
  assert.equal(events.where({ type: 'attempt_ended' }).at(-1).outcome, 'none');
  assert.deepEqual(
    [project.task('060').status, project.read('.state/reports/060#chore#audit.md')],
    ['Done', undefined],
  );
});

test('tidy removes what knip finds only by consent, spares the API and test helpers, and files notes', async (t) => {
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': { name: 'shop', type: 'module', main: 'src/index.js' },
    'src/index.js': "export { total } from './cart.js';\nexport const version = 1;\n",
    'src/cart.js': 'export const total = 1;\nexport const byName = 2;\n',
    'src/legacy.js': 'export const gone = 1;\n',
    'test/helpers.js': 'export const spare = 1;\n',
    'README.md': 'Plugins look up byName.\n',
    'implementation_plan.md': '# The cart\n\nPrices are kept in whole cents.\n',
  };
  const agent = () => ({ shell: 'rm src/legacy.js' });
  const project = await rig(t, {
    files,
    agent,
    git: true,
    config: { checks: { test: 'ls src >> "$OUTSIDE/checked"' } },
  });
  mkdirSync(project.path('node_modules/.bin'), { recursive: true });
  symlinkSync(packageFile('node_modules/knip/bin/knip.js'), project.path('node_modules/.bin/knip'));
  project.write({ 'Phase 3 - checkout.md': 'Tax is added after the discount.\n' });

  const { events } = await project.exits(3, 'tidy', '--sure', '--json');
  const questions = events.where({ type: 'question_asked' }).map(({ question }) => question);
  assert.deepEqual(
    questions.map(({ question, details }) => [question, details.split('\n').at(-1)]),
    [['Remove byName from src/cart.js?', 'The name also appears in README.md.']],
  );
  assert.deepEqual(
    childrenOf(project, '010').map(({ status }) => status),
    ['Done', 'Done', 'Done'],
  );
  assert.deepEqual(project.git('ls-files', '-co', '--exclude-standard', ':!.*', ':!*.json').split('\n'), [
    'README.md',
    'src/cart.js',
    'src/index.js',
    'test/helpers.js',
  ]);
  assert.match(project.read('../outside/checked'), /cart\.js\nindex\.js\n(?!legacy)/);
  assert.match(project.git('grep', '-h', '', '.state/knowledge'), /Tax is added after[\s\S]*whole cents/);

  await project.exits(0, 'reject', '010');
  const config = (command) => ({ '.state/config.local.yaml': { tidy: { command } } });
  project.write(config(`echo "src/cart.js:2: unused export 'byName'"; echo "./README.md:9:1: never read"`));
  assert.deepEqual(
    (await project.json('tidy', '--dry-run')).removals.map(({ evidence, sure }) => [evidence, sure]),
    [[['README.md:9: never read'], false]],
  );
  project.write(config('echo no such tool; exit 2'));
  assert.match((await project.exits(1, 'tidy')).stdout, /failed: no such tool/);
  project.write(config('true'));
  await project.exits(0, 'tidy');
  assert.deepEqual(Object.values(project.statuses()).slice(-2), ['Cancelled', 'Done']);
});

test('a retro change that makes things worse is rolled back, and one that helps is kept', async (t) => {
  const lesson = 'Run npm run generate before the tests.';
  const advice = [
    [{ pattern: 'failures:researcher', set: 'tier', to: 'tiny' }],
    [
      { pattern: 'failures:researcher', set: 'tier', to: 'cheap' },
      { pattern: 'failures:coder-monk', set: 'prompt', to: lesson },
    ],
  ];
  const agent = ({ mode, brief, number }) => {
    if (mode === 'retrospector') return { result: { adjustments: advice.shift() } };
    const isCheap = project.read('.state/config.yaml').includes('cheap');
    const failures = brief.includes(lesson) ? 0 : isCheap ? 2 : 1;
    return number > failures ? {} : { result: { status: 'Failed', error_message: 'The generated client is missing.' } };
  };
  const project = await rig(t, { agent, config: { retro: { auto: true, hours: 0, attempts: 3 } } });
  const config = `# Mine.\n${project.read('.state/config.yaml')}`;
  project.write({ '.state/config.yaml': config });
  const work = (round) => {
    const pair = (name) => [
      task(`code-${name}${round}`),
      task(`ask-${name}${round}`, { suggested_mode: 'researcher' }),
    ];
    project.edit(({ tasks }) => tasks.push(...['a', 'b', 'c'].flatMap(pair)));
    return project.exits(0, 'run');
  };

  await work(1);
  project.edit(({ tasks }) => tasks.push(task('urgent', { priority: 'P1', suggested_mode: 'researcher' })));
  const { stdout } = await project.exits(3, 'retro');
  assert.match(stdout, /Made, and on trial from the next run: Add "Run npm run generate/);
  assert.match(stdout, /since it touches P1 work: Set the tier of researcher to cheap/);
  const [first, second] = project.attempts.where({ mode: 'retrospector' });
  assert.match(first.brief, /code-a1: The agent reported Failed: The generated client is missing/);
  assert.match(second.brief, /There is no tier named "tiny"/);
  assert.equal(project.read('.state/config.yaml'), config);
  await project.exits(0, 'approve');
  assert.equal(project.read('.state/config.yaml'), `${config}modes: { researcher: { tier: cheap } }\n`);

  await work(2);
  const verdicts = (await project.exits(0, 'retro')).stdout;
  assert.match(verdicts, /Rolled back: Set the tier .* Before, 3 of 6 .*; since, 8 of 12\./);
  assert.match(verdicts, /Kept: Add .* Before, 3 of 6 .*; since, 0 of 3\./);
  assert.equal(project.read('.state/config.yaml'), config);
  assert.ok(project.read('.state/modes/coder-monk.md').endsWith(`\n\n${lesson}\n`));
});
