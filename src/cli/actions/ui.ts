import { once } from 'node:events';
import open from 'open';
import { isRunUnderWay } from '../../project/run/run-lock.ts';
import { startDashboard } from '../../web/server.ts';
import type { Call } from '../command.ts';
import { interruption } from '../interruption.ts';
import { paint, print } from '../output.ts';

export async function uiCommand(call: Call, flags: { port?: number; open: boolean }): Promise<void> {
  const layout = call.project();
  const { url, close } = await startDashboard(layout, flags);
  const interrupted = interruption();
  await call.show({ url }, () => [
    `The dashboard is at ${url}`,
    paint.dim('Whoever has this address can run agents here. Ctrl-C closes it.'),
  ]);
  if (flags.open) await openBrowser(url);
  if (!interrupted.aborted) await once(interrupted, 'abort');
  await close();
  if (!call.json && isRunUnderWay(layout)) print('The run goes on. `taskbus stop` ends it.');
}

/** Ignores failures, because the address is also printed. */
export async function openBrowser(url: string): Promise<void> {
  const child = await open(url).catch(() => undefined);
  child?.on('error', () => {});
}
