import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { launchBrowser, noBrowser as skip } from '../support/browser.ts';
import { serve } from '../support/dashboard.ts';
import { HOLD, rig, task } from '../support/rig.ts';

const MARKUP = '<script>window.ran = true</script><img src=x onerror="window.ran = true">';

describe('the dashboard in Chromium', () => {
  let browser = null;
  before(async () => {
    if (!skip) browser = await launchBrowser();
  });
  after(() => browser?.close());

  async function open(t, project, viewport) {
    const ui = await serve(project);
    const page = await browser.newPage({ viewport, reducedMotion: 'reduce' });
    const [faults, origins] = [[], new Set()];
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => faults.push(error));
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    t.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
      assert.deepEqual([...origins], [new URL(ui.url).origin]);
    });
    await page.goto(ui.url);
    return {
      ui,
      page,
      card: (id, text) => page.locator(`[data-task^="${id}"]`, { hasText: text }),
      press: (name, role = 'button') => page.getByRole(role, { name }).click(),
      sees: (text, within = 'main') => page.locator(within).getByText(text).first().waitFor(),
    };
  }

  test('follows a run live, where an answer resumes a task and an approval lands it', { skip }, async (t) => {
    const project = await rig(t, {
      git: true,
      tasks: [task('cart', { description: MARKUP }), task('page', { dependencies: ['cart'] })],
      config: { autonomy: 'suggest', clarity: false, checks: { tidy: '! grep BUG cart.txt' } },
      files: { 'cart.txt': 'old\n' },
      agent: () => HOLD,
    });
    const attempt = (number) => project.attempts.until({ taskId: 'cart', number });
    const { page, card, press, sees } = await open(t, project);
    assert.equal(await card('cart', 'Pending').locator('strong').textContent(), MARKUP);
    assert.equal(await page.locator('.canvas path.longest').count(), 1);

    await press('Start run');
    await (await attempt(1)).act({ print: `reading ${MARKUP}` });
    await card('cart', /In Progress.*reading <script>/).click();
    await sees('work', '[aria-current=step]');
    await (await attempt(1)).act({ print: '\x1b[31mstill going\x1b[0m' });
    await sees(/^still going$/m, '.output');
    await press('Brief', 'tab');
    await sees(MARKUP, '[role=tabpanel]');

    const blocked = { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Which currency?' } };
    await (await attempt(1)).finish({ result: blocked });
    await press(/^Inbox 1/, 'link');
    await sees('Which currency?', '.inbox');
    assert.equal(await page.title(), '(1) test · taskbus');
    await page.getByLabel('Your own words').fill('Prices are in euros.');
    await press(/^Send/);
    assert.match((await attempt(2)).brief, /Prices are in euros\./);

    await (await attempt(2)).finish({ files: { 'cart.txt': 'a BUG\n' } });
    await (await attempt(3)).finish({
      files: { 'cart.txt': 'euros\n', '.state/docs/cart.md': `Notes ${MARKUP}` },
      result: { output_references: ['.state/docs/cart.md'], usage: { cost_usd: 0.25, model: 'some-model' } },
    });
    await sees('+euros', '.question .diff');
    assert.equal(project.read('cart.txt'), 'old\n');
    await press(/^approve/);
    await sees('Nothing waits for you');
    await page.keyboard.press('2');
    await card('cart', 'Done').click();
    assert.equal(project.git('show', 'HEAD:cart.txt'), 'euros');

    await press('Checks', 'tab');
    await sees('The check "tidy" passed');
    await sees('a BUG');
    await page.keyboard.press('ArrowRight');
    await sees('+euros');
    await page.keyboard.press('ArrowRight');
    await page.locator('.files summary').click();
    await sees(`Notes ${MARKUP}`);

    const running = await project.attempts.until({ taskId: 'page' });
    await press('Activity', 'link');
    await page.getByLabel(/^cart, attempt 2 by coder-monk: sent back.*"tidy" failed/).waitFor();
    await page.getByLabel(/^page, attempt 1 by coder-monk: running/).waitFor();
    await sees('$0.25 of $10.00');
    await sees('some-model', '[aria-label="By model"]');
    await press('Stop');
    await running.ended;
    await sees('No run', 'header');
    assert.equal(await page.evaluate('window.ran'), undefined);
  });

  test('edits the plan with no run, by keyboard in a narrow window, and outlasts a broken file', {
    skip,
  }, async (t) => {
    const change = { add_tasks: [{ description: 'Remove parseDate', verify: 'npm test -- dates' }] };
    const options = [{ label: 'approve', change }, { label: 'reject' }];
    const project = await rig(t, {
      tasks: [task('tax', { status: 'Failed' }), task('docs', { suggested_mode: 'docu-crafter' })],
      files: { '.state/questions/p.json': { id: 'p', kind: 'proposal', question: 'Tidy up?', options, answer: '' } },
    });
    const { ui, page, card, press, sees } = await open(t, project, { width: 360, height: 700 });
    const fits = async () => assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
    await sees('Do tax', '[aria-label="Needs you"]');
    await fits();

    await page.keyboard.press('a');
    await page.getByLabel('Description').fill('Print receipts');
    await page.getByRole('textbox', { name: 'After' }).fill('taxes');
    await page.keyboard.press('Enter');
    await sees(/taxes/, 'dialog [role=alert]');
    await page.getByRole('textbox', { name: 'After' }).fill('tax');
    await page.keyboard.press('Enter');
    await card('010', /Print receipts.*Waits for tax/).waitFor();

    await page.getByLabel('Filter by mode').selectOption('docu-crafter');
    await card('tax').waitFor({ state: 'detached' });
    await card('docs').press('Enter');
    await page.getByLabel('Priority', { exact: true }).selectOption('P1');
    await sees('docs is P1.', '.toast');
    await press('Cancel task');
    await sees('Cancelled');
    await fits();

    await page.keyboard.press('1');
    await page.getByLabel('Filter by mode').selectOption('');
    await page.getByLabel('Search tasks').fill('TAX failed');
    await card('docs').waitFor({ state: 'detached' });
    await card('tax').click();
    await press('Retry');
    await sees('tax will run again once you start a run.', '.toast');

    await page.keyboard.press('3');
    await press(/adds the task "Remove parseDate"\s+which runs: npm test -- dates/);
    await sees('Answered.', '.toast');
    assert.deepEqual(
      project.overview().tasks.map(({ description, status, priority }) => [description, status, priority]),
      [
        ['Do tax', 'Pending', undefined],
        ['Do docs', 'Cancelled', 'P1'],
        ['Print receipts', 'Pending', undefined],
        ['Remove parseDate', 'Pending', undefined],
      ],
    );

    await page.keyboard.press('2');
    await press('Clear the filters');
    const good = project.read('project_overview.json');
    project.write({ 'project_overview.json': good.replace('"Test it",', '"Test it"') });
    await sees(/^project_overview\.json:4:/, '[role=alert]');
    assert.equal(await page.locator('.card').count(), 4);
    project.write({ 'project_overview.json': good.replace('Do tax', 'Round the tax') });
    await card('tax', 'Round the tax').waitFor();
    assert.equal(await page.getByRole('alert').count(), 0);

    assert.equal((await ui.kill('SIGINT')).code, 0);
    await sees('Not connected.');
  });

  test('shows what an approval rests on, a phase and a dismissed question, and keeps a draft', { skip }, async (t) => {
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
    const { page, card, press, sees } = await open(t, project);
    await card('login', 'deploy').click();
    await sees('approve-deploy', '[aria-label=Phases] [aria-current=step]');
    await sees('Your answer to its question.');
    await sees('Deploy: ./ship.sh');

    await page.keyboard.press('3');
    await sees('Fix‹U+E0041› it');
    // The second half of a double click, which was meant for the question before.
    await page.getByRole('button', { name: 'approve' }).dispatchEvent('click', { detail: 2 });
    await press('Previous question');
    await page.getByLabel('Your own words').fill('The post office.');
    await press(/^Dismiss$/);
    await sees('Question 1 of 2');
    assert.equal(await page.title(), '(2) test · taskbus');
    await press('Show 1 dismissed question');
    await page.getByLabel('Your own words').press('Escape');
    await page.keyboard.press('2');
    await card('rates', 'Dismissed until').click();
    await page.getByLabel('Your own words').press('Control+Enter');
    await sees('Answered.', '.toast');
    const answers = asked.map(({ file }) => JSON.parse(project.read(file[0])).answer);
    assert.deepEqual(answers, ['', '', 'The post office.']);
  });

  test('draws a bounded part of a large plan, and finds any of them', { skip }, async (t) => {
    const tasks = Array.from({ length: 500 }, (_, n) =>
      task(`t${n}`, { status: n < 200 ? 'Done' : 'Pending', dependencies: n < 10 ? [] : [`t${n - 10}`] }),
    );
    const { page, card, sees } = await open(t, await rig(t, { tasks }));
    await sees('The 80 of 500 tasks nearest the work.');
    await card('t200').waitFor();
    await page.keyboard.press('2');
    await sees('Show more of 260');
    assert.equal(await page.locator('.card').count(), 70);
    await page.keyboard.press('/');
    await page.keyboard.insertText('t499');
    await card('t499').waitFor();
  });
});
