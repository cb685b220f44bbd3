import { setTimeout as delay } from 'node:timers/promises';
import type { ModelRequest, Reply } from './model-server.ts';
import { addJsonFlag, document, plan, readDurations, repairDurations, triage, validate } from './turns.ts';

export const REQUEST = 'Accept durations like 1h30m, add a --json flag, and document both';

/** The barrier times out, because a run with one job never starts the second attempt. */
const LONGEST_WAIT_MS = 20_000;

/** The demo's model. It knows only what each request holds: the brief, the turn and the tools' answers. */
export function demoScript({ paceMs, sideBySide }: { paceMs: number; sideBySide: boolean }) {
  const waitForOthers = barrier(sideBySide ? 2 : 1);
  return async (request: ModelRequest): Promise<Reply> => {
    const turns = turnsFor(request.brief);
    if (turns === readDurations || turns === addJsonFlag) await waitForOthers(turns);
    await delay(paceMs, undefined, { ref: false });
    const refused = request.toolResults.find(({ name, isError }) => isError && name !== 'shell');
    const reply = refused ? undefined : turns?.(request)[request.turn];
    const error_message = refused?.text ?? 'The scripted model has no reply to this.';
    return reply ?? { calls: [{ name: 'finish', input: { status: 'Failed', error_message } }] };
  };
}

function turnsFor(brief: string): typeof plan | undefined {
  const taskId = /^# Your task: (\S+)/m.exec(brief)?.[1];
  if (taskId === undefined) return brief.includes(REQUEST) ? triage : undefined;
  if (taskId.includes(':plan:')) return plan;
  // The repair happens only if the brief quotes the failure of the example's own test.
  if (taskId.endsWith(':durations')) return brief.includes('reads minutes alone') ? repairDurations : readDurations;
  if (taskId.endsWith(':json_flag')) return addJsonFlag;
  if (taskId.endsWith(':try_durations')) return validate;
  return taskId.endsWith(':readme') ? document : undefined;
}

/** Makes each caller wait until all have arrived, so that scripted attempts overlap as real ones would. */
function barrier(size: number): (who: unknown) => Promise<void> {
  const present = new Set<unknown>();
  let begin = (): void => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });
  return (who) => {
    if (present.add(who).size >= size) begin();
    else setTimeout(begin, LONGEST_WAIT_MS).unref();
    return begun;
  };
}
