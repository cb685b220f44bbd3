import { plural } from '../../base/text.ts';
import { proposerOf } from '../../core/question/proposal.ts';
import type { RunEvent, RunSummary, TimedEvent } from '../../core/report/run-event.ts';
import type { Question } from '../../generated/formats.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readThread } from '../../store/threads.ts';
import { answerProposals, inbox } from '../inbox/inbox.ts';
import { addChore } from './chores.ts';
import { requireRunners } from './preflight.ts';
import { run } from './run.ts';
import { isRunUnderWay } from './run-lock.ts';
import { intentOf, type RunOptions } from './run-options.ts';

/** Which of a chore's proposals the user agrees to beforehand. */
export type Consent = 'sure' | 'all';

/** Adds the flow as a chore, or finds the one that is open. `isTaken`: a running coordinator goes on from here. */
export async function startChore(
  layout: Layout,
  flow: string,
  options: RunOptions,
  approve?: Consent,
): Promise<{ taskId: string; isTaken: boolean }> {
  const { catalog } = intentOf(layout, options);
  const isTaken = isRunUnderWay(layout);
  if (!isTaken) requireRunners(catalog, [{ flow }]);
  const emit = (event: RunEvent): void => journalCommand(layout, [event]);
  const taskId = await addChore({ layout, catalog, emit }, flow, approve && { approve });
  if (approve) await answerProposals(layout, 'approve', { id: taskId, sure: approve === 'sure' });
  return { taskId, isTaken };
}

/** Runs a chore and its subtasks. The summary has what its commands said, and counts the proposals that they made. */
export async function runChore(layout: Layout, flow: string, taskId: string, options: RunOptions): Promise<RunSummary> {
  const asked = new Set<string>();
  const waiting = (): Question[] =>
    inbox(layout).questions.filter((question) => question.taskId === taskId || proposerOf(question) === flow);
  const completed = (summary: RunSummary): RunSummary => {
    const said = readThread(layout, taskId).filter(({ kind, mode }) => kind === 'result' && mode === undefined);
    // Only a summary's first paragraph is for the user. The rest is for the next step.
    const answer = [...new Set(said.map(({ text }) => text.split('\n\n', 1)[0]))].join('\n') || undefined;
    const open = waiting().length;
    if (summary.exit_code !== 0 || open === 0) return { ...summary, answer };
    return { ...summary, answer, exit_code: 3, stopped: `${plural(open, 'proposal')} to settle: taskbus inbox` };
  };
  const onEvent = (event: TimedEvent): void => {
    if (event.type === 'question_asked') asked.add(event.question.id);
    if (event.type !== 'run_ended') return options.onEvent?.(event);
    for (const question of waiting().filter(({ id }) => !asked.has(id)))
      options.onEvent?.({ time: event.time, type: 'question_asked', taskId: question.taskId ?? taskId, question });
    options.onEvent?.({ ...event, summary: completed(event.summary) });
  };
  return completed(await run(layout, { ...options, only: [taskId], onEvent }));
}
