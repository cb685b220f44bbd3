import type { Task } from '../../generated/formats.ts';
import { buildGraph, descendantsOf, parentOf } from '../plan/graph.ts';
import { isDone } from '../plan/statuses.ts';
import type { CoreEvent, Effect } from './events.ts';
import { endReview } from './flow/closing-review.ts';
import { beginOverlap } from './flow/overlap.ts';
import { reviewParent } from './flow/subtask-lifecycle.ts';
import { takeAnswer } from './people/answers.ts';
import { takeClaim } from './people/claims.ts';
import { heedMessages } from './people/heed-messages.ts';
import { askAboutLandings, changePlan, open } from './people/plan-changes.ts';
import { pauseFor, resume } from './results/common-cause.ts';
import { charge, endAttempt, endChecks } from './results/job-ended.ts';
import { endLanding } from './results/landings.ts';
import { considerResult } from './results/unsolicited-results.ts';
import { dispatchNext } from './schedule/dispatch.ts';
import { enqueue, rebuildReadyQueue } from './schedule/ready-queue.ts';
import { startLanding } from './schedule/start-jobs.ts';
import { type Job, jobsOf, mayStart, type State } from './state.ts';
import { report, type Transition, taskIn, update } from './transition.ts';

/**
 * Applies one event to `state`, in place, and returns the effects that the caller must carry out. It does no I/O and
 * reads no clock, so the same state, event and time give the same effects. An event that changes one task costs little
 * in any plan; one that adds tasks or edges indexes the whole plan again. A changed task is always a new object.
 */
export function decide(state: State, event: CoreEvent, now: number): Effect[] {
  const tx: Transition = { state, now, effects: [], changed: new Set(), toPropagate: new Set(), reshaped: false };
  handle(tx, event);
  propagate(tx);
  if (event.type === 'dispatch') while (dispatchNext(tx)) propagate(tx);
  const tasks = [...tx.changed].flatMap((taskId) => state.graph.tasks.get(taskId) ?? []);
  return tasks.length > 0 ? [{ type: 'record', tasks }, ...tx.effects] : tx.effects;
}

function handle(tx: Transition, event: CoreEvent): void {
  const { state } = tx;
  switch (event.type) {
    case 'opened':
      return open(tx, event);
    case 'idReused':
      return update(tx, event.taskId, { since: new Date(tx.now).toISOString() });
    case 'landingsSeen':
      return askAboutLandings(tx, event.commits);
    case 'planChanged':
      return changePlan(tx, event);
    case 'resultAppeared':
      return considerResult(tx, event.found);
    case 'resultRemoved':
      if (state.unreadable.delete(event.taskId)) tx.toPropagate.add(event.taskId);
      return;
    case 'attemptEnded':
      return endJob(tx, event.id, (job) => endAttempt(tx, job, event));
    case 'checksSlow': {
      const job = state.jobs.get(event.id);
      return job && !job.stopped ? beginOverlap(tx, job) : undefined;
    }
    case 'checksEnded':
      return endJob(tx, event.id, (job) => job.stopped || endChecks(tx, job, event.verdict));
    case 'landingEnded':
      return endJob(tx, event.id, (job) => {
        if (state.graph.tasks.has(job.taskId)) charge(tx, job.taskId, event.usage ?? []);
        if (job.stopped) noteLateLanding(tx, job, event.landing.kind === 'landed' ? event.landing.commit : undefined);
        // A check that the stop cut short is no verdict on the change.
        else if (!state.stopping || event.landing.kind === 'landed') endLanding(tx, job.taskId, event.landing);
      });
    case 'reviewEnded':
      return endJob(tx, event.id, (job) => {
        if (state.graph.tasks.has(job.taskId)) charge(tx, job.taskId, event.usage);
        if (!job.stopped && (event.result || !state.stopping)) endReview(tx, job.taskId, event.result);
      });
    case 'answered':
      return takeAnswer(tx, event.question);
    case 'claimed':
      return takeClaim(tx, event);
    case 'takenOn':
      for (const taskId of event.taskIds) state.scope?.add(taskId);
      tx.reshaped = true;
      return;
    case 'spent':
      state.spentUsd = event.usd;
      return;
    case 'retryHeld':
      return retryHeld(tx);
    case 'faultFound':
      return pauseFor(tx, event.reason);
    case 'faultCleared':
      resume(tx);
      return retryHeld(tx);
    case 'paused':
      state.paused = event.paused;
      return;
    case 'stop':
      state.stopping = true;
      for (const { id, holder } of state.jobs.values())
        if (holder === undefined) tx.effects.push({ type: 'stopJob', id });
      return;
    case 'dispatch':
      return;
  }
}

function endJob(tx: Transition, id: string, take: (job: Job) => void): void {
  const job = tx.state.jobs.get(id);
  if (!job) return;
  tx.state.jobs.delete(id);
  tx.toPropagate.add(job.taskId);
  take(job);
}

/** The user's status still applies, but they should know that the change reached their branch first. */
function noteLateLanding(tx: Transition, { taskId }: Job, commit: string | undefined): void {
  if (commit === undefined) return;
  if (tx.state.graph.tasks.has(taskId)) update(tx, taskId, { commit });
  report(tx, { type: 'notice', taskId, text: `Its change had already landed as ${commit.slice(0, 7)}.` });
}

function retryHeld(tx: Transition): void {
  const { state } = tx;
  if (!mayStart(state)) return;
  for (const taskId of state.held) {
    const task = state.graph.tasks.get(taskId);
    if (task?.status !== 'Implemented' || task.progress?.stage !== 'held') state.held.delete(taskId);
    else if (jobsOf(state, taskId).length === 0) startLanding(tx, task);
  }
}

/** Passes each change on to the related tasks: a parent may go on, and children and dependents may become ready. */
function propagate(tx: Transition): void {
  const { state, toPropagate } = tx;
  if (tx.reshaped) {
    tx.reshaped = false;
    state.graph = buildGraph(state.graph.tasks.values());
    rebuildReadyQueue(state, tx.now);
    for (const task of state.graph.tasks.values()) {
      if (state.graph.children.has(task.taskId) || task.progress?.stage === 'children') toPropagate.add(task.taskId);
    }
  }
  for (const taskId of toPropagate) {
    toPropagate.delete(taskId);
    const task = state.graph.tasks.get(taskId);
    if (!task) continue;
    heedMessages(tx, task);
    reviewParent(tx, taskIn(tx, taskId));
    const parent = parentOf(state.graph, task);
    if (parent) reviewParent(tx, parent);
    for (const affected of affectedBy(state, taskIn(tx, taskId))) enqueue(state, affected, tx.now);
  }
}

function affectedBy({ graph }: State, task: Task): Task[] {
  const waiting = isDone(task) ? [graph.dependents, graph.judges].flatMap((index) => index.get(task.taskId) ?? []) : [];
  const parent = parentOf(graph, task);
  const families = [task.taskId, ...waiting, graph.behind.get(task.taskId) ?? []]
    .flat()
    .flatMap((id) => [graph.tasks.get(id) ?? [], descendantsOf(graph, id)].flat());
  return parent ? [parent, ...families] : families;
}
