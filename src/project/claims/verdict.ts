import { existsSync } from 'node:fs';
import { refusal } from '../../base/problem.ts';
import { entryText } from '../../brief/thread-text.ts';
import type { AttemptSpec } from '../../core/engine/events.ts';
import { buildGraph, obstacleTo } from '../../core/plan/graph.ts';
import { hasManualStatus, isDone, isFailed } from '../../core/plan/statuses.ts';
import { waitReason } from '../../core/report/wait-reason.ts';
import type { Question, Task, TaskStatus } from '../../generated/formats.ts';
import { attemptFiles } from '../../store/attempt-files.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { readQuestions } from '../../store/question-files.ts';
import { readThread } from '../../store/threads.ts';
import { isRunUnderWay } from '../run/run-lock.ts';

export interface Verdict {
  taskId: string;
  status: TaskStatus;
  /** `rejected`: fix it and report again, unless the status is Failed. `waiting`: the next move is someone else's. */
  verdict: 'accepted' | 'rejected' | 'waiting';
  message: string;
  /** What was wrong, in full. */
  feedback?: string;
  commit?: string;
  question?: Question;
}

/** Undefined while the coordinator is still at work on the `reported` attempt, or on what follows from it. */
export function verdictOn(
  layout: Layout,
  taskId: string,
  reported: AttemptSpec | undefined,
  synced: boolean,
  saidDone: boolean,
): Verdict | undefined {
  const graph = buildGraph(readPlan(layout).overview.tasks);
  const task = graph.tasks.get(taskId);
  if (!task) throw refusal(`${taskId} is no longer in the plan.`);
  const { status, progress } = task;
  const running = progress?.running ?? [];
  const claimed = running.find(({ holder }) => holder !== undefined);
  const isLookedAfter = synced || isRunUnderWay(layout);
  const isChecked = isBeingChecked(task) && !obstacleTo(graph, task);
  const isWorkedOn = running.some(({ id, holder }) => id === reported?.id || (holder === undefined && !synced));
  if (hasManualStatus(task) || isChecked || isWorkedOn || (!reported && !claimed && !isLookedAfter)) return undefined;
  if (claimed && !existsSync(attemptFiles(layout, claimed.id).record) && !synced) return undefined;

  const say = (verdict: Verdict['verdict'], message: string, more?: Partial<Verdict>): Verdict => ({
    taskId,
    status,
    verdict,
    message,
    ...more,
  });
  const feedback = feedbackOn(layout, task);
  if (isDone(task)) {
    const how = progress?.no_changes
      ? ', with no changes'
      : progress?.commit
        ? `, and landed as ${progress.commit.slice(0, 7)}`
        : '';
    return say(
      'accepted',
      `${taskId} is ${status}${how}.${progress?.unproven ? ` It is unproven: ${progress.unproven}` : ''}`,
      { commit: progress?.commit },
    );
  }
  const { reason, remedy } = waitReason(graph, task);
  if (isFailed(task))
    return say('rejected', `${taskId} has failed for good. ${reason} A person can: ${remedy}`, { feedback });
  if (progress?.stage === 'children')
    return say('accepted', `The subtasks of ${taskId} are in the plan, and can be claimed.`);
  if (status === 'Blocked') {
    const question = readQuestions(layout).questions.find(({ id }) => id === progress?.question);
    return say('waiting', `${taskId} waits for a person. ${reason}`, {
      question,
      feedback: question?.kind === 'plan' || question?.kind === 'untrusted' ? undefined : feedback,
    });
  }
  const step = progress?.detour?.step ?? progress?.step;
  const isTheirs = claimed !== undefined && progress?.claim?.holder === claimed.holder;
  if (feedback !== undefined && isTheirs && step === (reported?.step ?? progress?.claim?.step)) {
    return say('rejected', `${taskId} is sent back, and is still yours. Fix it, and report again.`, { feedback });
  }
  if (progress?.stage === 'held' || obstacleTo(graph, task) || status === 'Cancelled')
    return say('waiting', `${taskId} is ${status}. ${reason}`);
  // A reviewer's step is not handed back, since the task stays its writer's. Reporting again claims it anew.
  const last = readThread(layout, taskId).at(-1);
  if (saidDone && step === reported?.step && last?.kind === 'setback' && last.attempt === reported?.number)
    return say('rejected', `The report on ${taskId} is sent back. Fix it, and report again.`, { feedback });
  const who = isTheirs
    ? `It is yours too: \`taskbus claim ${taskId}\` gives its brief.`
    : `\`taskbus claim ${taskId}\` takes it, and so does \`taskbus run\` if its mode has a runner.`;
  return say('waiting', `${taskId} is not finished: it stands at the step "${step}". ${who}`, { feedback });
}

export function isBeingChecked({ progress }: Task): boolean {
  return progress?.stage === 'landing' || progress?.stage === 'checking';
}

/** All that has been said of the work since its holder last reported it, and of no earlier report. */
function feedbackOn(layout: Layout, { taskId }: Task): string | undefined {
  const thread = readThread(layout, taskId);
  const latest = thread.findLast((entry) => entry.kind === 'setback')?.attempt ?? 0;
  const since = thread.slice(thread.findLastIndex((entry) => entry.kind === 'result' && entry.claimed) + 1);
  const said = since.filter(
    (entry) =>
      entry.kind !== 'note' &&
      entry.outcome !== 'pass' &&
      (entry.kind !== 'setback' || (entry.attempt ?? latest) === latest),
  );
  return said.map(entryText).join('\n\n') || undefined;
}
