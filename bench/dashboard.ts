import { readFileSync } from 'node:fs';
import { launchBrowser } from '../test/support/browser.ts';
import { serve } from '../test/support/dashboard.ts';
import { rig, task } from '../test/support/rig.ts';
import { type Row, timeText } from './rows.ts';

const [COUNT, DONE, NEAR] = [5000, 2000, 40];
const MS_PER_TICK = 10;

const idOf = (n: number): string => `${10 * n + 100}:feat:part_${n}`;
const tasks = Array.from({ length: COUNT }, (_, n) =>
  task(idOf(n), {
    description: `Build part ${n} of the storefront, with its tests`,
    status: n < DONE ? 'Done' : 'Pending',
    dependencies: n < NEAR ? [] : [idOf(n - 1 - ((n * 7) % 19)), idOf(n - NEAR + ((n * 11) % 17))],
  }),
);

/** Every line changes, so the diff has twice as many. */
const CHANGED_LINES = 2500;
const sourceOf = (currency: string): string =>
  Array.from(
    { length: CHANGED_LINES },
    (_, n) => `export const total${n} = format(sum(items, ${n}), '${currency}'); // In cents.\n`,
  ).join('');

export async function dashboard(): Promise<Row[]> {
  const cleanups: (() => Promise<void>)[] = [];
  const owner = { after: (cleanup) => cleanups.push(cleanup) };
  const project = await rig(owner, { tasks });
  const files = { 'total.ts': sourceOf('USD') };
  const agent = () => ({ files: { 'total.ts': sourceOf('EUR') } });
  const changed = await rig(owner, { tasks: [task('euros')], git: true, files, agent });
  const browser = await launchBrowser();
  try {
    await changed.exits(0, 'run');
    let { url, pid } = await serve(project);
    let subject = '5,000 tasks';
    const page = await browser.newPage();
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });

    const clocks = async (): Promise<number[]> => {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ');
      const { metrics } = await devtools.send('Performance.getMetrics');
      const busy = metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0;
      return [performance.now(), MS_PER_TICK * (Number(stat[13]) + Number(stat[14])), 1000 * busy];
    };
    const rows: Row[] = [];
    const measure = async (name: string, act: () => unknown, shown: string, mostMs?: number): Promise<void> => {
      const before = await clocks();
      await act();
      await page
        .waitForFunction((text) => document.querySelector('main')?.textContent?.includes(text), shown)
        .catch(async () => {
          throw new Error(`"${name}" never showed "${shown}", but: ${(await page.innerText('main')).slice(0, 600)}`);
        });
      await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))');
      const [wall, server, browsing] = (await clocks()).map((now, index) => Math.round(now - before[index]));
      const cpu = `CPU: server ${server} ms, page ${browsing} ms`;
      rows.push({
        what: `Dashboard, ${subject}: ${name.toLowerCase()}`,
        measured: `${timeText(wall)} (${cpu})`,
        ...(mostMs && { target: `< ${timeText(mostMs)}`, met: wall < mostMs }),
      });
    };
    const visit = (route: string) => () => page.evaluate(`location.hash = '#/${route}'`);
    const finishOne = () => project.edit((_overview, byId) => Object.assign(byId[idOf(DONE)], { status: 'Done' }));

    await measure('Open the graph', () => page.goto(url), 'nearest the work');
    await measure('Ten idle seconds', () => page.waitForTimeout(10_000), '');
    await measure('Show a saved edit', finishOne, '2,001 of');
    await measure('Search the graph', () => page.fill('#search', 'part 499'), 'Build part 4999');
    await page.fill('#search', '');
    await measure('Open the board', visit('board'), 'Show 120 more');
    await measure("Open a task's page", visit(`task/${idOf(3000)}`), 'Needed by');

    ({ url, pid } = await serve(changed));
    subject = 'a diff of 5,000 lines';
    await page.goto(url);
    await page.waitForSelector('.card');
    await measure('Open it', visit('task/euros?tab=Diff'), "total0 = format(sum(items, 0), 'USD')", 1000);
    await measure(
      'Jump to its end',
      () => page.keyboard.press('End'),
      `total${CHANGED_LINES - 1} = format(sum(items, ${CHANGED_LINES - 1}), 'EUR')`,
    );
    return rows;
  } finally {
    await browser.close();
    for (const cleanup of cleanups) await cleanup();
  }
}
