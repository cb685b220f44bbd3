import type { Task } from '../../generated/formats.ts';
import { buildGraph, descendantsOf, parentOf } from '../plan/graph.ts';
import { isDone } from '../plan/statuses.ts';
import type { CoreEvent, Effect } from './events.ts';
import { reviewParent } from './flow/subtask-lifecycle.ts';
import { takeAnswer } from './people/answers.ts';
import { takeClaim } from './people/claims.ts';
import { askAboutLandings, changePlan, open } from './people/plan-changes.ts';
import { endAttempt, endChecks } from './results/job-ended.ts';
import { endLanding } from './results/landings.ts';
import { considerResult } from './results/unsolicited-results.ts';
import { dispatchNext } from './schedule/dispatch.ts';
import { enqueue, rebuildReadyQueue } from './schedule/ready-queue.ts';
import { startLanding } from './schedule/start-jobs.ts';
import { type Job, jobsOf, type State } from './state.ts';
import { report, type Transition, taskIn, update } from './transition.ts';

/**
 * Every rule of coordination, with no I/O and no clock: the same state, event and time give the same answer.
 * It takes ownership of `state`, whose indexes are updated in place so that an event costs the same in any size of
 * plan. Tasks are never changed in place, so one that is the same object is unchanged.
 */
export function decide(state: State, event: CoreEvent, now: number): { state: State; effects: Effect[] } {
  const tx: Transition = { state, now, effects: [], changed: new Set(), unsettled: new Set(), reshaped: false };
  handle(tx, event);
  settle(tx);
  if (event.type === 'dispatch') while (dispatchNext(tx)) settle(tx);
  const tasks = [...tx.changed].flatMap((taskId) => state.graph.tasks.get(taskId) ?? []);
  return { state, effects: tasks.length > 0 ? [{ type: 'record', tasks }, ...tx.effects] : tx.effects };
}

function handle(tx: Transition, event: CoreEvent): void {
  const { state } = tx;
  switch (event.type) {
    case 'opened':
      return open(tx, event);
    case 'landingsSeen':
      return askAboutLandings(tx, event.commits);
    case 'planChanged':
      return changePlan(tx, event);
    case 'resultAppeared':
      return considerResult(tx, event.found);
    case 'resultRemoved':
      if (state.unreadable.delete(event.taskId)) tx.unsettled.add(event.taskId);
      return;
    case 'attemptEnded':
      return endJob(tx, event.id, (job) => endAttempt(tx, job, event));
    case 'checksEnded':
      return endJob(tx, event.id, (job) => job.stopped || endChecks(tx, job, event.verdict));
    case 'landingEnded':
      return endJob(tx, event.id, (job) => {
        if (job.stopped) noteLateLanding(tx, job, event.landing.kind === 'landed' ? event.landing.commit : undefined);
        // A check that was cut short by the stop has refused nothing.
        else if (!state.stopping || event.landing.kind === 'landed') endLanding(tx, job.taskId, event.landing);
      });
    case 'answered':
      return takeAnswer(tx, event.question, event.answer);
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
  tx.unsettled.add(job.taskId);
  take(job);
}

/** The person's order stands, but they should know that it came too late to keep the change off their branch. */
function noteLateLanding(tx: Transition, { taskId }: Job, commit: string | undefined): void {
  if (commit === undefined) return;
  if (tx.state.graph.tasks.has(taskId)) update(tx, taskId, { commit });
  report(tx, { type: 'notice', taskId, text: `Its change had already landed as ${commit.slice(0, 7)}.` });
}

function retryHeld(tx: Transition): void {
  const { state } = tx;
  if (state.paused || state.stopping) return;
  for (const taskId of state.held) {
    const task = state.graph.tasks.get(taskId);
    if (task?.status !== 'Implemented' || task.progress?.stage !== 'held') state.held.delete(taskId);
    else if (jobsOf(state, taskId).length === 0) startLanding(tx, task);
  }
}

/** Lets each change reach the tasks around it: a parent may go on, and children and dependents may become ready. */
function settle(tx: Transition): void {
  const { state, unsettled } = tx;
  if (tx.reshaped) {
    tx.reshaped = false;
    state.graph = buildGraph(state.graph.tasks.values());
    rebuildReadyQueue(state, tx.now);
    for (const task of state.graph.tasks.values()) {
      if (state.graph.children.has(task.taskId) || task.progress?.stage === 'children') unsettled.add(task.taskId);
    }
  }
  for (const taskId of unsettled) {
    unsettled.delete(taskId);
    const task = state.graph.tasks.get(taskId);
    if (!task) continue;
    reviewParent(tx, task);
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
