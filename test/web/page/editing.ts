import assert from 'node:assert/strict';
import { open, pageTest } from '../../support/page.ts';
import { rig, task } from '../../support/rig.ts';

pageTest('edits the plan with no run, by keyboard in a narrow window, and outlasts a broken file', async (t) => {
  const change = { add_tasks: [{ description: 'Remove parseDate', verify: 'npm test -- dates' }] };
  const options = [{ label: 'approve', change }, { label: 'reject' }];
  const project = await rig(t, {
    tasks: [
      task('tax', { status: 'Failed' }),
      task('docs', { suggested_mode: 'docu-crafter' }),
      task('index', { parentTaskId: 'docs' }),
    ],
    files: { '.state/questions/p.json': { id: 'p', kind: 'proposal', question: 'Tidy up?', options, answer: '' } },
  });
  const { ui, page, card, press, sees, lacks, audit } = await open(t, project, {
    viewport: { width: 360, height: 700 },
  });
  const fits = async () => assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
  await sees('Do tax', '[aria-label="Needs you"]');
  await fits();
  await audit('board');

  await card('tax').click();
  await sees('It failed.');
  assert.ok(await page.getByRole('tablist').evaluate((tabs) => tabs.scrollWidth <= tabs.clientWidth));
  await page.keyboard.press('a');
  await page.keyboard.press('Control+Enter');
  await sees('The description is empty.', 'dialog [role=alert]');
  await page.getByLabel('Description').fill('Print receipts');
  await lacks('The description is empty.');
  await page.getByRole('textbox', { name: 'After' }).fill('taxes');
  await page.keyboard.press('Enter');
  await sees(/taxes/, 'dialog [role=alert]');
  await page.getByRole('textbox', { name: 'After' }).fill('do TA');
  await page.keyboard.press('Enter');
  await sees('Do tax', '.chip');
  await page.keyboard.press('Enter');
  await sees(/^Needed byPrint receipts.*Pending/, 'aside');

  await page.getByRole('link', { name: 'Board' }).click();
  await lacks('is added.');
  await page.getByLabel('Filter by mode').selectOption('coder-monk');
  await card('docs').waitFor({ state: 'detached' });
  await card('010', /Print receipts.*Waits for tax/).waitFor();
  await page.getByLabel('Filter by mode').selectOption('docu-crafter');
  await page.route('**/task?*', (route) => route.abort(), { times: 1 });
  await card('docs').press('Enter');
  await page.getByLabel('Priority', { exact: true }).focus();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await sees('docs is P1.', '.toast');
  await press('Cancel task');
  await sees('Cancel it and its 1 open subtask?');
  await sees('Do index', 'dialog');
  await press('Cancel them all');
  await sees('docs is cancelled. That includes 1 subtask: index.', '.toast');
  await fits();

  await page.getByRole('link', { name: 'Graph' }).click();
  await page.getByLabel('Filter by mode').selectOption('');
  await page.getByLabel('Search tasks').fill('TAX failed');
  await card('docs').waitFor({ state: 'detached' });
  await card('tax').click();
  await page.getByLabel('Message').fill('Round each line.');
  await press('Retry with this');
  await sees('tax will run again once you start a run.', '.toast');
  await sees('not heard yet', '.thread');

  await press(/^Inbox/, 'link');
  await sees('Tidy up?');
  await audit('proposal');
  await press(/adds the task "Remove parseDate"\s+which runs: npm test -- dates/);
  await sees('Answered.', '.toast');
  assert.deepEqual(
    project.overview().tasks.map(({ description, status, priority }) => [description, status, priority]),
    [
      ['Do tax', 'Pending', undefined],
      ['Do docs', 'Cancelled', 'P1'],
      ['Do index', 'Cancelled', undefined],
      ['Print receipts', 'Pending', undefined],
      ['Remove parseDate', 'Pending', undefined],
    ],
  );

  await page.keyboard.press('2');
  await press('Clear the filters');
  const good = project.read('project_overview.json');
  project.write({ 'project_overview.json': good.replace('coder-monk', 'coder-mnk') });
  await sees(/project_overview\.json:\d+:\d+ tax: .*coder-mnk.*Did you mean coder-monk/, '[role=alert]');
  await sees('Do tax', '[aria-label="Needs you"]');
  project.write({ 'project_overview.json': good.replace(/"suggested_mode": ?"coder-monk"/, '"flow": "reveiw"') });
  await sees(/tax: .*reveiw/, '[role=alert]');
  project.write({ 'project_overview.json': good.replace('"Test it",', '"Test it"') });
  await sees(/^project_overview\.json:4:/, '[role=alert]');
  await audit('broken');
  await card('010').click();
  await sees('Print receipts', '.task h2');
  project.write({ 'project_overview.json': good.replace('Do tax', 'Round the tax') });
  await sees('Round the tax', 'aside');
  assert.equal(await page.getByRole('alert').count(), 0);

  await press('Edit');
  await page.getByLabel('Description').fill('Email receipts');
  project.edit(({ tasks }) => Object.assign(tasks[3], { status: 'Failed' }));
  await sees('It failed.');
  await press('Save');
  await sees('only a Pending task', 'dialog');
  assert.equal(await page.getByLabel('Description').inputValue(), 'Email receipts');
  await press('Close');

  assert.equal((await ui.kill('SIGINT')).code, 0);
  await sees('Not connected.');
  assert.equal(await page.getByRole('status').textContent(), 'Not connected');
});

pageTest('draws a bounded part of a large plan, finds any task, and keeps the place', async (t) => {
  const tasks = Array.from({ length: 500 }, (_, n) =>
    task(`t${n}`, { status: n < 200 ? 'Done' : 'Pending', dependencies: n < 10 ? [] : [`t${n - 10}`] }),
  );
  tasks[450].description += '\nIt needs a wombat.';
  tasks[463].delegation_details.description = 'Feed the wombat.';
  for (const one of tasks.slice(480)) one.dependencies.push('t0');
  const { page, card, press, sees, audit } = await open(t, await rig(t, { tasks }));
  const drawn = (selector) => page.locator(selector).evaluateAll((cards) => cards.map(({ dataset }) => dataset.task));
  await sees('The 80 of 500 tasks nearest the work.');
  await card('t200').waitFor();

  await press('Zoom in');
  const view = () => page.locator('.frame').evaluate((frame) => [frame.scrollTop, frame.firstChild.style.zoom]);
  await page.locator('.frame').evaluate((frame) => {
    frame.scrollTo(0, 321);
    return new Promise((resolve) => frame.addEventListener('scroll', resolve));
  });
  await page.reload();
  await card('t200').waitFor();
  assert.deepEqual(await view(), [321, '0.9375']);

  await page.keyboard.press('/');
  await page.keyboard.insertText('wombat');
  await sees('Next to a match');
  assert.deepEqual(await drawn('.node:not(.neighbour) .card'), ['t450', 't463']);
  assert.deepEqual(await drawn('.neighbour .card'), ['t440', 't453', 't460', 't473']);
  await audit('graph');
  await card('t450').click();
  await press('Result', 'tab');
  await page.reload();
  await sees('It has no result yet.');
  await page.goBack();
  await sees('Next to a match');
  assert.equal(await page.getByLabel('Search tasks').inputValue(), 'wombat');
  await page.getByLabel('Search tasks').fill('');

  await press('Board', 'link');
  await sees('Show 120 more of 260');
  assert.equal(await page.locator('.card').count(), 70);
  await press('Show 120 more of 170');
  await press('Show 50 more');
  await page.locator('[data-task=t0]').click();
  const top = await page.evaluate(() =>
    Math.max(...Object.keys(sessionStorage).map((key) => JSON.parse(sessionStorage[key]).top ?? 0)),
  );
  assert.ok(top > 10_000);
  await press('Show 9 more');
  await sees('Do t499', 'aside');
  await page.goBack();
  await page.waitForFunction((top) => scrollY === top && document.activeElement.dataset.task === 't0', top);
});
