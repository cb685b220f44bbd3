import type { RunContext } from '../attempts/context.ts';
import { maskSecrets } from '../checks/secrets.ts';
import type { CoreEvent, Effect } from '../core/engine/events.ts';
import { mayHaveChangedProject } from '../core/plan/progress.ts';
import type { CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { Task } from '../generated/formats.ts';
import { keptWork } from '../git/history/review.ts';
import { readThread } from '../store/threads.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

export async function land(
  context: RunContext,
  { id, task, final, needsApproval }: Extract<Effect, { type: 'land' }>,
  signal: AbortSignal,
): Promise<CoreEvent> {
  const workspaces = await whereWorkIs(context, task);
  const told = workspaces.inPlace
    ? undefined
    : readThread(context.layout, task.taskId).filter((entry) => entry.kind === 'result');
  const author = told?.findLast((entry) => entry.wrote && entry.mode) ?? told?.at(-1);
  const wrote = mayHaveChangedProject(task) || task.progress?.by_hand !== undefined;
  const request = {
    id,
    task,
    final,
    needsApproval,
    wrote,
    fromFolder: task.progress?.from_folder,
    mode: author?.mode,
    summary: author?.text,
    signal,
  };
  return { type: 'landingEnded', id, landing: await withMaskedOutput(await workspaces.land(request)) };
}

export async function runChecks(
  context: RunContext,
  { id, task, which }: Extract<Effect, { type: 'runChecks' }>,
  signal: AbortSignal,
): Promise<CoreEvent> {
  const workspaces = task.progress?.in_place ? context.inPlace : context.workspaces;
  return { type: 'checksEnded', id, verdict: await withMaskedOutput(await workspaces.check({ task, which, signal })) };
}

/** A check may print what it read from `.env`, and its output can end up in a question, which gets committed. */
async function withMaskedOutput<T extends Landing | CheckVerdict>(verdict: T): Promise<T> {
  return 'details' in verdict && verdict.details
    ? { ...verdict, details: await maskSecrets(verdict.details) }
    : verdict;
}

/** The user's own work is in their folder. If they set Implemented on a task that has kept work, they mean that work. */
async function whereWorkIs(
  { repository, workspaces, inPlace }: RunContext,
  { taskId, progress }: Task,
): Promise<Workspaces> {
  if (!repository || progress?.in_place || progress?.by_hand === 'result') return inPlace;
  const isOwnWork = progress?.by_hand === 'status' && progress.attempts === undefined;
  return isOwnWork || (progress?.by_hand === 'status' && !(await keptWork(repository, taskId))) ? inPlace : workspaces;
}
