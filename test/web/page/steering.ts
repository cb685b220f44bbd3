import assert from 'node:assert/strict';
import { runLockOf } from '../../../src/project/run/run-lock.ts';
import { layoutOf } from '../../../src/store/layout.ts';
import { lockOwner } from '../../../src/store/lock/lock.ts';
import { MARKUP, open, pageTest } from '../../support/page.ts';
import { HOLD, rig, task } from '../../support/rig.ts';

const code = (currency) =>
  `// The cart's total.\nexport function total(items) {\n  const sum = items.reduce((a, b) => a + b.price, 0);\n  return format(sum, '${currency}');\n}\n`;
const ONE_OLD_FAILURE = "printf 'TAP version 13\\nok 1 adds\\nnot ok 2 rounds\\n1..2\\n'; exit 1";

pageTest(
  'follows a run, takes a message, an answer and comments on lines, and stops an agent left behind',
  async (t) => {
    const project = await rig(t, {
      git: true,
      tasks: [
        task('cart', { description: MARKUP }),
        task('page', { dependencies: ['cart'], parentTaskId: 'shop' }),
        task('shop'),
      ],
      config: { autonomy: 'suggest', clarity: false, checks: { tidy: '! grep BUG cart.js', unit: ONE_OLD_FAILURE } },
      files: { 'cart.js': code('USD'), 'cart.test.js': '// USD\n' },
      agent: () => HOLD,
    });
    const attempt = (number) => project.attempts.until({ taskId: 'cart', number });
    const { page, card, press, sees, audit } = await open(t, project);
    assert.equal(await card('cart', 'Pending').locator('strong').textContent(), MARKUP);
    assert.equal(await page.locator('.canvas path.longest').count(), 2);

    await press('Start run');
    await (await attempt(1)).act({ print: `reading ${MARKUP}` });
    await card('cart', /In Progress.*reading <script>/).click();
    await sees('work', '[aria-current=step]');
    await (await attempt(1)).act({ print: '\x1b[31mstill going\x1b[0m' });
    await sees(/^still going$/m, '[aria-label="Attempt 1"]');
    await page.getByLabel('Message').fill('Round to cents.');
    await page.keyboard.press('Control+Enter');
    assert.match((await attempt(2)).brief, /Round to cents\./);
    await sees('Round to cents.', '[aria-label="Attempt 1"] ~ .message');
    await press('Brief', 'tab');
    await sees(MARKUP, '[role=tabpanel]');

    const blocked = { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Which \u202ecurrency?' } };
    await (await attempt(2)).finish({ result: blocked });
    await press(/^Inbox 1/, 'link');
    await sees('Which ‹U+202E›currency?', '.inbox h2');
    assert.equal(await page.title(), '(1) test · taskbus');
    await page.getByLabel('Your own words').fill('Prices are in euros.');
    await press(/^Send/);
    assert.match((await attempt(3)).brief, /Prices are in euros\./);

    await (await attempt(3)).finish({ files: { 'cart.js': 'a BUG\n' } });
    await (await attempt(4)).finish({
      files: { 'cart.js': code('GBP'), 'café page.html': `${MARKUP}\n`, '.state/docs/cart.md': `Notes ${MARKUP}` },
      result: { output_references: ['.state/docs/cart.md'], usage: { cost_usd: 0.25, model: 'some-model' } },
    });
    await sees('GBP', '.question .added .hljs-string.changed');
    await sees('café page.html', '[aria-label=Files]');
    await sees('The check "tidy" passed', '[aria-label=Proof]');
    assert.equal(await page.getByRole('button', { name: 'Ask for changes' }).isDisabled(), true);
    await press('Side by side');
    await page
      .locator('.line-row', { has: page.locator('.removed + .added') })
      .getByText('USD')
      .waitFor();
    await page.getByLabel('Add a comment on cart.js:4', { exact: true }).click();
    await page.getByRole('textbox', { name: 'Comment on cart.js:4' }).fill('Euros, I said.');
    await press('Add a comment on cart.js:4 (removed)');
    await page.getByRole('textbox', { name: 'Comment on cart.js:4 (removed)' }).fill('Keep this for exports.');
    await audit('change');
    await page.reload();
    await sees('With 2 comments on lines');
    await press('Ask for changes');
    assert.match(
      (await attempt(5)).brief,
      /cart\.js:4\s+> return format\(sum, 'GBP'\);\s+Euros, I said\.\s+cart\.js:4 \(removed\)\s+> .*USD.*\s+Keep this/,
    );
    await (await attempt(5)).finish({
      files: { 'cart.js': code('EUR'), 'cart.test.js': '// EUR\n' },
      result: { usage: { cost_usd: 0.5 } },
    });
    await sees('EUR', '.question .added');
    assert.equal(project.read('cart.js'), code('USD'));
    await press(/^Approve/);
    await sees('Nothing waits for you');
    await page.keyboard.press('2');
    await card('cart', 'Done').click();
    assert.match(project.git('show', 'HEAD:cart.js'), /EUR/);

    await press('Checks', 'tab');
    await sees('The check "tidy" passed');
    await sees('a BUG');
    await page.keyboard.press('ArrowRight');
    await sees('tidy passed', '[aria-label=Proof]');
    await sees(/unit fails only where it did before · 2 tests.*Excused \(1\)rounds/, '[aria-label=Proof]');
    await sees(/Tests changed.*cart\.test\.js/, '[aria-label=Proof]');
    await page.keyboard.press('ArrowRight');
    await page.locator('.files summary').click();
    await sees(`Notes ${MARKUP}`);
    project.write({ '.state/docs/cart.md': 'Newer notes' });
    await sees('Newer notes');
    await press('Output', 'tab');
    await page.getByLabel('Attempt').selectOption({ index: 0 });
    await sees(/^still going$/m, '.output');

    const running = await project.attempts.until({ taskId: 'page' });
    await running.act({ files: { 'page.js': 'half\n' } });
    await press('Activity', 'link');
    await page.getByTitle(/^cart, attempt 1 by coder-monk: sent back.*A message came/).waitFor();
    await page.getByTitle(/^cart, attempt 3 by coder-monk: sent back.*"tidy" failed/).waitFor();
    await page.getByTitle(/^page, attempt 1 by coder-monk: running/).waitFor();
    await sees('$0.75 of $10.00');
    await sees(/unnamed model\$0\.50some-model\$0\.25/, '[aria-label="By model"]');
    await audit('activity');
    process.kill(lockOwner(runLockOf(layoutOf(project.root))).pid, 'SIGKILL');
    await sees('1 agent, no run', 'header');
    await press('Stop');
    await running.ended;
    await sees(/^No run$/, 'header');
    await page.evaluate("location.hash = '#/task/shop?tab=Diff'");
    await sees('Do pagenot landed', '.diff');
  },
);

pageTest('saves a request that no run can take, goes on from a spent budget, and folds tool calls', async (t) => {
  const turns = [
    { text: 'I will look first.', calls: ['cart.js', 'tax.js'].map((path) => ({ name: 'read', input: { path } })) },
    { text: 'Both are right.', calls: [{ name: 'finish', input: { status: 'Done', summary: 'Read them.' } }] },
  ];
  const project = await rig(t, {
    files: { 'cart.js': '', 'tax.js': '' },
    model: ({ turn }) => turns[turn],
    agent: () => ({ files: { 'dear.js': '1' }, result: { usage: { cost_usd: 1.25 } } }),
  });
  const { env } = project;
  project.env = { ...env, ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  const keyless = await open(t, project);
  project.env = env;
  await keyless.press('Start run');
  await keyless.sees(/ANTHROPIC_API_KEY[\s\S]*taskbus ui, so restart that/, '.toast');

  project.edit((overview) =>
    overview.tasks.push(
      task('dear', { runner: 'puppet' }),
      task('cart', { suggested_mode: 'docu-crafter', dependencies: ['dear'] }),
    ),
  );
  await keyless.press('New request');
  await keyless.page.getByLabel('What do you want done?').fill('Add a wish list');
  await keyless.audit('new-request');
  await keyless.press('Submit and run');
  await keyless.sees('Your request is saved, but no run could start.', '.toast');
  await keyless.sees('Start a run to take this up: Add a wish list');
  await keyless.sees('The run could not go on.');
  await keyless.press('Withdraw');
  await keyless.lacks('Add a wish list');

  const config = project.read('.state/config.yaml');
  project.write({ '.state/config.yaml': 'jobs: [' });
  await keyless.press('New request');
  await keyless.page.getByLabel('What do you want done?').fill('Add gift cards');
  await keyless.press('Submit and run');
  await keyless.sees('Start a run to take this up: Add gift cards');
  await keyless.press('Withdraw');
  await keyless.lacks('Add gift cards');
  project.write({ '.state/config.yaml': config });

  await project.exits(3, 'run', '--budget', '1');
  await keyless.sees("The run's budget of $1.00 is spent.");
  await keyless.lacks('The run could not go on.');
  await keyless.sees('The budget is spent', '.glance');

  const { ui, page, card, press, sees, audit } = await open(t, project);
  await page.getByLabel('New budget').fill('lots');
  await press('Go on');
  await sees('"lots" is not a budget.', '.toast');
  await page.getByLabel('New budget').fill('$2.50');
  await audit('budget');
  await press('Go on');
  await sees('of a budget of $2.50');
  await card('cart', 'Done').click();
  await sees('I will look first.', '.turns');
  assert.equal(await page.getByText('read cart.js').count(), 0);
  await page.getByText('2 tool calls').click();
  await sees('read cart.js');
  await audit('thread');
  await page.getByRole('button', { name: 'Stop' }).waitFor();
  await ui.kill('SIGKILL');
  await sees(/^Not connected$/, 'header');
  await project.exits(0, 'stop');
});

pageTest('shows what an approval rests on, keeps a draft, takes one of two answers, and notifies', async (t) => {
  const options = [{ label: 'approve' }, { label: 'reject' }];
  const asking = (taskId, question, progress, fields) => ({
    task: {
      ...task(taskId, { status: 'Blocked', ...fields }),
      progress: { revision: 1, status: 'Blocked', stage: 'question', question: `q-${taskId}`, ...progress },
    },
    file: [`.state/questions/q-${taskId}.json`, { id: `q-${taskId}`, taskId, answer: '', ...question }],
  });
  const asked = [
    asking('issue', { kind: 'untrusted', priority: 'P1', question: 'Allow?', details: 'Fix\u{e0041} it', options }),
    asking(
      'login',
      { kind: 'step', priority: 'P2', question: 'Deploy now?', details: 'Deploy: ./ship.sh', options },
      { phase: 'deploy', step: 'approve-deploy' },
      { flow: 'lifecycle' },
    ),
    asking('rates', { kind: 'blocked', priority: 'P3', question: 'Which carrier?', free_text: true }),
  ];
  const project = await rig(t, {
    config: { clarity: false },
    tasks: asked.map((one) => one.task),
    files: Object.fromEntries(asked.map((one) => one.file)),
  });
  const { ui, page, card, press, sees, audit } = await open(t, project);
  await card('login', 'deploy').click();
  await sees('approve-deploy', '[aria-label=Phases] [aria-current=step]');
  await sees('Your answer to its question.');
  await sees('Deploy: ./ship.sh');
  await audit('task');

  await page.keyboard.press('3');
  await sees('Fix‹U+E0041› it');
  // The second half of a double click, which was meant for the question before.
  await page.getByRole('button', { name: 'approve' }).dispatchEvent('click', { detail: 2 });
  await press('Previous question');
  await page.getByLabel('Your own words').fill('The post office.');
  await page.reload();
  await sees('Question 3 of 3');
  await press(/^Dismiss$/);
  await sees('Question 1 of 2');
  assert.equal(await page.title(), '(2) test · taskbus');
  await press('Show 1 dismissed question');
  await page.getByLabel('Your own words').press('Escape');
  await page.keyboard.press('2');
  await card('rates', 'Dismissed until').click();
  await page.getByLabel('Your own words').press('Control+Enter');
  await sees('Answered.', '.toast');
  const answers = () => asked.map(({ file }) => JSON.parse(project.read(file[0])).answer);
  assert.deepEqual(answers(), ['', '', 'The post office.']);

  // Headless Chromium shows no notification, so the second tab records what it would show.
  const before = `document.hasFocus = () => false;
    window.Notification = class {
      static permission = 'default';
      static requestPermission = async () => (Notification.permission = 'granted');
      constructor(title, { body }) { window.shown = title + ' ' + body; }
    };`;
  const other = await open(t, project, { ui, before });
  await other.press('Notify me');
  await other.sees('You get a notification', '.toast');
  const held = [];
  const bothSent = new Promise((resolve) => {
    for (const tab of [page, other.page]) void tab.route('**/action?*', (route) => held.push(route) === 2 && resolve());
  });
  for (const tab of [page, other.page]) await tab.getByRole('link', { name: /^Inbox/ }).click();
  await page.getByLabel('Your own words').fill('Not from strangers.');
  await press(/^Cancel Give the task up/);
  await other.page.getByLabel('Your own words').fill('I know them.');
  await other.press(/^Approve/);
  await bothSent;
  await Promise.all(held.map((route) => route.continue()));
  const toasts = await Promise.all([page, other.page].map((tab) => tab.locator('.toast').textContent()));
  const winner = toasts.findIndex((text) => text.startsWith('Answered.'));
  assert.match(toasts[1 - winner], /answered meanwhile.*Your answer was not used/);
  assert.equal(answers()[0], ['cancel: Not from strangers.', 'approve: I know them.'][winner]);
  const loser = [other.page, page][winner];
  await loser.getByRole('alert').getByText(['I know them.', 'Not from strangers.'][winner]).waitFor();
  await loser.getByRole('button', { name: 'Discard' }).click();
  for (const tab of [page, other.page]) assert.equal(await tab.getByText('Your words were not sent').count(), 0);

  project.write({
    '.state/questions/p.json': { id: 'p', kind: 'proposal', question: 'Tidy up?', options, answer: '' },
  });
  await other.page.waitForFunction(() => window.shown === 'A question waits for you. Tidy up?');
});
