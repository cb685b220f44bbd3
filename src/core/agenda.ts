import type { Task } from '../generated/formats.ts';
import { compareUrgency, type Graph, obstacleTo, reach } from './graph.ts';
import { branchesToStart, currentStep, modeOf } from './position.ts';
import { inScope, jobsOf, type Lane, type State } from './state.ts';
import { takerOf, upcomingStep } from './takers.ts';

/** What this run could do for a task, leaving its `not_before` aside. `handBack`: return it to whoever claimed it. */
export function wish(state: State, task: Task): 'step' | 'landing' | 'handBack' | undefined {
  const isOurs = inScope(state, task.taskId);
  // A report gets its verdict, whatever the run is about.
  const wanted = isOurs || task.progress?.claim ? wantsTurn(state, task) : undefined;
  if (wanted !== 'step') return wanted;
  const startsAgents = isOurs && state.settings.jobs > 0;
  switch (takerOf(state, task)) {
    case 'holder':
      return 'handBack';
    case 'claim':
      return undefined;
    case 'runner':
      return startsAgents ? 'step' : undefined;
    case 'free':
      return startsAgents || task.status !== 'Pending' || !upcomingStep(state, task) ? 'step' : undefined;
  }
}

/** What a task is waiting its turn for, whoever may give it that. */
export function wantsTurn(state: State, task: Task): 'step' | 'landing' | undefined {
  const wished = wishOf(state, task);
  if (wished === undefined || state.unreadable.has(task.taskId)) return undefined;
  if (obstacleTo(state.graph, task)) return undefined;
  const sharesStep = (branch: number | undefined): boolean => branch !== undefined && !task.progress?.detour;
  return jobsOf(state, task.taskId).every((job) => !job.stopped && sharesStep(job.attempt?.branch))
    ? wished
    : undefined;
}

/** Puts a task where the dispatcher will find it, if it wants anything. */
export function offer(state: State, task: Task, now: number, sorted = true): void {
  const { agenda, graph } = state;
  const { taskId } = task;
  const wished = wish(state, task);
  agenda.sleeping.delete(taskId);
  if (wished === undefined) return;
  const wakesAt = Date.parse(task.progress?.not_before ?? '');
  if (wakesAt > now && wished !== 'handBack') agenda.sleeping.set(taskId, wakesAt);
  else if (wished !== 'step' || isCheckStep(state, task)) agenda.toCheck.add(taskId);
  else {
    const lane = laneOf(state, task);
    if (agenda.queued.get(taskId) === lane) return;
    agenda.queued.set(taskId, lane);
    const line = agenda.lanes.get(lane) ?? [];
    agenda.lanes.set(lane, line);
    line.splice(sorted ? placeIn(graph, line, task) : line.length, 0, taskId);
  }
}

/** After tasks, edges or priorities have changed. */
export function rebuildAgenda(state: State, now: number): void {
  const { agenda, graph, settings } = state;
  state.scope = settings.scope && reach(graph, [...settings.scope.roots, ...(state.scope ?? [])], settings.scope.needs);
  for (const part of [agenda.lanes, agenda.queued, agenda.toCheck, agenda.sleeping]) part.clear();
  for (const task of [...graph.tasks.values()].sort((a, b) => compareUrgency(graph, b, a)))
    offer(state, task, now, false);
}

/** The most urgent task of a lane that still wants a step there. */
export function headOf(state: State, lane: Lane): Task | undefined {
  const { agenda, graph } = state;
  const line = agenda.lanes.get(lane) ?? [];
  for (let id = line.at(-1); id !== undefined; id = line.at(-1)) {
    const task = graph.tasks.get(id);
    const isCurrent = agenda.queued.get(id) === lane;
    const waitsElsewhere = agenda.sleeping.has(id) || agenda.toCheck.has(id);
    if (task && isCurrent && !waitsElsewhere && wish(state, task) === 'step') return task;
    line.pop();
    if (isCurrent) agenda.queued.delete(id);
  }
  return undefined;
}

export function isCheckStep(state: State, task: Task): boolean {
  return task.progress?.stage !== undefined && currentStep(state, task)?.checks !== undefined;
}

function wishOf(state: State, task: Task): 'step' | 'landing' | undefined {
  const stage = task.progress?.stage;
  if (task.status === 'Implemented') return stage === 'held' ? undefined : 'landing';
  if (task.status === 'Pending') return 'step';
  if (task.status !== 'In Progress') return undefined;
  if (stage === 'due' || stage === 'checking') return 'step';
  const step = stage === 'running' ? currentStep(state, task) : undefined;
  return step && branchesToStart(task, step).length > 0 ? 'step' : undefined;
}

function laneOf(state: State, task: Task): Lane {
  if (task.progress?.detour?.reason === 'supervision') return 'supervision';
  const step = upcomingStep(state, task);
  return (step && modeOf(state, task, step, branchesToStart(task, step)[0])?.queue) ?? 'general';
}

function placeIn(graph: Graph, line: readonly string[], task: Task): number {
  let [low, high] = [0, line.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const other = graph.tasks.get(line[middle] ?? '');
    if (other && compareUrgency(graph, other, task) < 0) high = middle;
    else low = middle + 1;
  }
  return low;
}
