import assert from 'node:assert/strict';
import { open, pageTest } from '../../support/page.ts';
import { HOLD, rig, task } from '../../support/rig.ts';

pageTest("comments on a request's page reach the tasks that wrote the lines, and drafts stay put", async (t) => {
  const project = await rig(t, {
    git: true,
    tasks: [
      task('shop'),
      task('cart', { parentTaskId: 'shop' }),
      task('guide', { parentTaskId: 'shop', dependencies: ['cart'] }),
      task('later', { dependencies: ['guide'] }),
    ],
    config: { autonomy: 'suggest', clarity: false },
    agent: ({ taskId, number }) =>
      ['cart', 'guide'].includes(taskId) && number === 1 ? { files: { [`${taskId}.txt`]: 'one\n' } } : HOLD,
  });
  await project.exits(3, 'run');
  await project.exits(0, 'approve', 'cart');
  await project.exits(3, 'run');
  const { page, press, sees, ui } = await open(t, project);
  const go = (route) => page.goto(`${ui.url.split('#')[0]}#/${route}`);
  const comment = async (place, words) => {
    await press(`Add a comment on ${place}`);
    await page.getByRole('textbox', { name: `Comment on ${place}` }).fill(words);
  };

  await go('task/later');
  await press('Edit');
  await page.getByLabel('Description').fill('Half a thought');
  await press('Close');
  project.edit((_, { later }) => later.dependencies.push('cart'));
  await page.locator('aside').getByText('Do cart').waitFor();
  await press('Edit');
  assert.equal(await page.getByLabel('Description').inputValue(), 'Half a thought');
  await press('Close');

  await go('request/shop');
  await comment('cart.txt:1', 'Say two.');
  await sees('become a revision of it');
  await press('Send');
  const revision = await project.attempts.until(({ brief }) => brief.includes('Say two.'));
  assert.notEqual(revision.taskId, 'guide');

  await comment('guide.txt:1', 'Say three.');
  await press(/^Inbox/, 'link');
  await sees('That leaves 1 task stuck behind it.');
  await sees('With 1 comment on lines');
  await press('Ask for changes');
  const { brief } = await project.attempts.until({ taskId: 'guide', number: 2 });
  assert.match(brief, /guide\.txt:1\s+> one\s+Say three\./);
  assert.doesNotMatch(brief, /Say two/);
});
