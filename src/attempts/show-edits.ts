import { setTimeout as sleep } from 'node:timers/promises';
import { clip } from '../agent/clip.ts';
import { apiKeys, mask } from '../platform/api-keys.ts';
import { runnerNamed } from '../runners/runners.ts';
import type { AttemptPaths } from './briefing.ts';
import type { RunContext } from './context.ts';

const LOOK_EVERY_MS = 1000;
const DIFF_CHARACTERS = 20_000;

/** Waits for the attempt's process, and shows what changes in the workspace until it has gone. */
export type Showing = <T>(running: Promise<T>) => Promise<T>;

/** The built-in agent reports each edit itself. For other runners this polls the workspace, and ignores a poll that fails. */
export async function showEdits(
  context: RunContext,
  { order: { work, taskId }, folder }: AttemptPaths,
  signal: AbortSignal,
): Promise<Showing> {
  const unwatched: Showing = (running) => running;
  if (work.kind !== 'mode' || !work.showEdits) return unwatched;
  if (runnerNamed(context.catalog.config, work.runner).reportsBy === 'tool') return unwatched;
  const { LiveEdits } = await import('../git/worktree/live-edits.ts');
  const edits = await LiveEdits.from(folder).catch(() => undefined);
  if (!edits) return unwatched;

  return async (running) => {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    running.then(end, end);
    for (let isLast = false; !isLast; ) {
      isLast = await sleep(LOOK_EVERY_MS, false, { signal: ended.signal, ref: false }).catch(() => true);
      if (signal.aborted) break;
      for (const { path, diff } of await edits.take().catch(() => []))
        context.emit({ type: 'edit', taskId, path, diff: clip(mask(diff, apiKeys()), DIFF_CHARACTERS) });
    }
    return running;
  };
}
