import assert from 'node:assert/strict';
import { withPulls } from '../../support/github-pulls.ts';
import { open, pageTest } from '../../support/page.ts';
import { HOLD, task } from '../../support/rig.ts';

const PLAN = [
  { taskId: 'form', description: 'Write the form', acceptance_criteria: ['It has a password field'] },
  { taskId: 'captcha', description: 'Add a captcha', dependencies: ['form'] },
  { taskId: 'guide', description: 'Write the guide', dependencies: ['captcha'] },
].map((subtask) => ({ ...subtask, suggested_mode: 'coder-monk' }));

function agent({ taskId, mode, brief }) {
  const asks = brief.includes('Where is the tax') && !brief.includes('Add a wish list');
  if (taskId === undefined) return { result: { outcome: asks ? 'question' : 'plan' } };
  if (taskId === 'chore') return HOLD;
  const summary = `${brief.includes('Keep it small.') ? 'A small plan. ' : ''}The form comes first.`;
  if (mode === 'strategic-planner') return { result: { summary, planned_subtasks: PLAN } };
  if (mode === 'guardian-validator')
    return { result: { outcome: brief.includes('`validated`') ? 'validated' : 'approved' } };
  if (mode !== 'coder-monk') return { result: { summary: 'In tax.js, for each line.' } };
  const [file, text] = brief.includes('Say Sign in')
    ? ['form.js', 'Sign in']
    : [taskId.includes('guide') ? 'guide.js' : 'form.js', 'Log in'];
  return { files: { [file]: `export const title = '${text}';\n` }, result: { usage: { cost_usd: 0.5 } } };
}

pageTest('takes a request from an edited plan through a revision to its pull request', async (t) => {
  const { project, github } = await withPulls(t, { tasks: [task('chore')], config: { clarity: false }, agent });
  const { page, card, press, sees, lacks, audit, ui } = await open(t, project);
  const ask = async (words) => {
    await press('New request');
    await page.getByLabel('What do you want done?').fill(words);
    await page.keyboard.press('Control+Enter');
  };
  await card('chore').click();
  await press('Run only this');
  const chore = await project.attempts.until({ taskId: 'chore' });
  await ask('Let customers log in');
  await press(/^Inbox 1/, 'link');
  await sees('The form comes first.');
  await chore.finish({ files: { 'chore.txt': 'Done\n' } });
  await sees(/^No run$/, 'header');
  await ask('Go ahead');
  await sees('Work waits for your approval', 'dialog');
  await page.keyboard.press('Escape');

  const planned = (text) => page.locator('.planned > li', { has: page.locator('.words', { hasText: text }) });
  await planned('Write the form').getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Description').fill('Write the form, with no script');
  await page.getByLabel('Criteria').fill('It has a password field\nIt works offline');
  await page.getByRole('textbox', { name: 'After' }).fill('guide');
  await audit('edit');
  await page.keyboard.press('Enter');
  await press('Save');
  await sees('wait for each other in a cycle', 'dialog');
  await press(/^Do not wait for/);
  await press('Save');
  await sees('It works offline', '.planned');
  await planned('Add a captcha').getByRole('button', { name: 'Drop' }).click();
  await press('Drop it');
  await sees('this plan of 2 tasks');
  await planned('Write the guide').getByText('Write the form, with no script').waitFor();
  assert.match(
    (await project.json('inbox')).questions[0].details,
    /first\.\n\n.*\n.*no script[\s\S]*offline(?![\s\S]*a captcha)/,
  );
  await sees('Give it up, with its 2 open subtasks.');
  await page.getByLabel('Your own words').fill('No.');
  await press('Ask for changes');
  await sees('Say what is to change.', '.toast');
  await page.getByLabel('Your own words').fill('Use single quotes.');
  await audit('plan');
  await press(/^Approve/);
  await lacks('Say what is to change.');
  await sees('Nothing waits for you');

  await ask('Where is the tax rounded?');
  await sees('“Where is the tax rounded?” is answered: In tax.js, for each line.', '.toast');
  const { brief } = await project.attempts.until(({ taskId }) => taskId?.includes('form'));
  for (const words of [/with no script/, /It works offline/, /Use single quotes\./]) assert.match(brief, words);

  await ask('Add a wish list');
  await press(/^Inbox 1/, 'link');
  await sees('this plan of 3 tasks');
  await page.getByLabel('Your own words').fill('Keep it small.');
  await press('Ask for changes');
  await sees('A small plan.');
  await page.getByLabel('Your own words').fill('Not this year.');
  await press(/^Cancel Give it up/);
  await sees('Nothing waits for you');

  await page.goto(ui.url);
  await page.locator('.request', { hasText: /Let customers log in.*Done.*Proven2 tasks\$1\.00/ }).waitFor();
  await press('Let customers log in', 'link');
  await sees('2 files');
  await sees(/^Time: .*waiting for you \d/, '.facts .hint');
  assert.equal(project.attempts.where({ mode: 'strategic-planner' }).length, 3, 'a cancelled plan is not made again');
  assert.equal(await page.locator('.graph .card').count(), 4);
  await press('Add a comment on form.js:1');
  await page.getByRole('textbox', { name: 'Comment on form.js:1' }).fill('Say Sign in.');
  await press('Revise');
  await sees('Sign in', '.added');
  await page.locator('.graph .card', { hasText: /(Done|Validated).*Act on my comment on form\.js:1/ }).waitFor();
  await audit('request');

  await press('Open pull request');
  await sees('Asked for: "Let customers log in"', 'dialog');
  assert.deepEqual(github.pulls, []);
  assert.ok(await page.locator('dialog').evaluate((box) => box.scrollHeight <= box.clientHeight));
  await page.getByLabel('As a draft').check();
  await audit('pull-request');
  await press('Push and open');
  await sees('The pull request is open', '.toast');
  assert.equal(github.pulls[0].draft, true);
  await press('Requests', 'link');
  const link = page
    .locator('.request', { hasText: /^Let customers log in/ })
    .getByRole('link', { name: 'Pull request #1' });
  assert.match(await link.getAttribute('href'), /\/pull\/1$/);
  await audit('requests');
  // It is sealed in the archive by now.
  await press('Let customers log in', 'link');
  await sees('Sign in', '.added');
  assert.equal(await page.locator('.graph .card').count(), 5);
});
