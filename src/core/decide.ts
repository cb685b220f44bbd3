import type { Task } from '../generated/formats.ts';
import { offer, rebuildAgenda } from './agenda.ts';
import { takeAnswer } from './answers.ts';
import { takeClaim } from './claims.ts';
import { dispatchNext } from './dispatch.ts';
import { endAttempt, endChecks } from './endings.ts';
import type { CoreEvent, Effect } from './events.ts';
import { reviewParent } from './family.ts';
import { buildGraph, descendantsOf, parentOf } from './graph.ts';
import { endLanding } from './landings.ts';
import { considerResult } from './news.ts';
import { askAboutLandings, changePlan, open } from './plan-changes.ts';
import { startLanding } from './starts.ts';
import { type Job, jobsOf, type State } from './state.ts';
import { isDone } from './statuses.ts';
import { report, type Turn, taskIn, update } from './turn.ts';

/**
 * Every rule of coordination, with no I/O and no clock: the same state, event and time give the same answer.
 * It takes ownership of `state`, whose indexes are updated in place so that an event costs the same in any size of
 * plan. Tasks are never changed in place, so one that is the same object is unchanged.
 */
export function decide(state: State, event: CoreEvent, now: number): { state: State; effects: Effect[] } {
  const turn: Turn = { state, now, effects: [], changed: new Set(), unsettled: new Set(), reshaped: false };
  handle(turn, event);
  settle(turn);
  if (event.type === 'dispatch') while (dispatchNext(turn)) settle(turn);
  const tasks = [...turn.changed].flatMap((taskId) => state.graph.tasks.get(taskId) ?? []);
  return { state, effects: tasks.length > 0 ? [{ type: 'record', tasks }, ...turn.effects] : turn.effects };
}

function handle(turn: Turn, event: CoreEvent): void {
  const { state } = turn;
  switch (event.type) {
    case 'opened':
      return open(turn, event);
    case 'landingsSeen':
      return askAboutLandings(turn, event.commits);
    case 'planChanged':
      return changePlan(turn, event);
    case 'resultAppeared':
      return considerResult(turn, event.found);
    case 'resultRemoved':
      if (state.unreadable.delete(event.taskId)) turn.unsettled.add(event.taskId);
      return;
    case 'attemptEnded':
      return endJob(turn, event.id, (job) => endAttempt(turn, job, event));
    case 'checksEnded':
      return endJob(turn, event.id, (job) => job.stopped || endChecks(turn, job, event.verdict));
    case 'landingEnded':
      return endJob(turn, event.id, (job) => {
        if (job.stopped) noteLateLanding(turn, job, event.landing.kind === 'landed' ? event.landing.commit : undefined);
        // A check that was cut short by the stop has refused nothing.
        else if (!state.stopping || event.landing.kind === 'landed') endLanding(turn, job.taskId, event.landing);
      });
    case 'answered':
      return takeAnswer(turn, event.question, event.answer);
    case 'claimed':
      return takeClaim(turn, event);
    case 'takenOn':
      for (const taskId of event.taskIds) state.scope?.add(taskId);
      turn.reshaped = true;
      return;
    case 'spent':
      state.spentUsd = event.usd;
      return;
    case 'retryHeld':
      return retryHeld(turn);
    case 'paused':
      state.paused = event.paused;
      return;
    case 'stop':
      state.stopping = true;
      for (const { id, holder } of state.jobs.values())
        if (holder === undefined) turn.effects.push({ type: 'stopJob', id });
      return;
    case 'dispatch':
      return;
  }
}

function endJob(turn: Turn, id: string, take: (job: Job) => void): void {
  const job = turn.state.jobs.get(id);
  if (!job) return;
  turn.state.jobs.delete(id);
  turn.unsettled.add(job.taskId);
  take(job);
}

/** The person's order stands, but they should know that it came too late to keep the change off their branch. */
function noteLateLanding(turn: Turn, { taskId }: Job, commit: string | undefined): void {
  if (commit === undefined) return;
  if (turn.state.graph.tasks.has(taskId)) update(turn, taskId, { commit });
  report(turn, { type: 'notice', taskId, text: `Its change had already landed as ${commit.slice(0, 7)}.` });
}

function retryHeld(turn: Turn): void {
  const { state } = turn;
  if (state.paused || state.stopping) return;
  for (const taskId of state.held) {
    const task = state.graph.tasks.get(taskId);
    if (task?.status !== 'Implemented' || task.progress?.stage !== 'held') state.held.delete(taskId);
    else if (jobsOf(state, taskId).length === 0) startLanding(turn, task);
  }
}

/** Lets each change reach the tasks around it: a parent may go on, and children and dependents may become ready. */
function settle(turn: Turn): void {
  const { state, unsettled } = turn;
  if (turn.reshaped) {
    turn.reshaped = false;
    state.graph = buildGraph(state.graph.tasks.values());
    rebuildAgenda(state, turn.now);
    for (const task of state.graph.tasks.values()) {
      if (state.graph.children.has(task.taskId) || task.progress?.stage === 'children') unsettled.add(task.taskId);
    }
  }
  for (const taskId of unsettled) {
    unsettled.delete(taskId);
    const task = state.graph.tasks.get(taskId);
    if (!task) continue;
    reviewParent(turn, task);
    const parent = parentOf(state.graph, task);
    if (parent) reviewParent(turn, parent);
    for (const affected of affectedBy(state, taskIn(turn, taskId))) offer(state, affected, turn.now);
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
