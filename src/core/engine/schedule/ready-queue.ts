import type { Task } from '../../../generated/formats.ts';
import { compareUrgency, type Graph, obstacleTo, reach } from '../../plan/graph.ts';
import { othersRequests, withoutFamilies } from '../../plan/identity.ts';
import { stageOf } from '../../plan/progress.ts';
import { branchesToStart, currentStep, modeOf, positionOf } from '../flow/position.ts';
import { inScope, type Job, jobsOf, type Lane, type State } from '../state.ts';
import { executorOf, upcomingStep } from './executor.ts';

/** What this run can do for the task, ignoring `not_before`. `handBack` returns it to whoever claimed it. */
export function nextAction(state: State, task: Task): 'step' | 'landing' | 'handBack' | undefined {
  const isOurs = inScope(state, task.taskId);
  // A claimed task is checked even if it is outside the run's scope.
  const wanted = isOurs || task.progress?.claim ? wantedAction(state, task) : undefined;
  if (wanted !== 'step') return wanted;
  const startsAgents = isOurs && state.settings.jobs > 0;
  switch (executorOf(state, task)) {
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

/** What the task needs next, whether or not this run may provide it. */
export function wantedAction(state: State, task: Task): 'step' | 'landing' | undefined {
  const action = actionOfStage(state, task);
  if (action === undefined || state.unreadable.has(task.taskId)) return undefined;
  if (obstacleTo(state.graph, task)) return undefined;
  const leavesRoom = (job: Job): boolean =>
    (job.attempt?.branch !== undefined && !task.progress?.detour) || job.beside === positionOf(task);
  return jobsOf(state, task.taskId).every((job) => !job.stopped && leavesRoom(job)) ? action : undefined;
}

/** Adds the task to the ready queue, if this run has something to do for it. */
export function enqueue(state: State, task: Task, now: number, sorted = true): void {
  const { readyQueue, graph } = state;
  const { taskId } = task;
  const action = nextAction(state, task);
  readyQueue.sleeping.delete(taskId);
  if (action === undefined) return;
  const wakesAt = Date.parse(task.progress?.not_before ?? '');
  if (wakesAt > now && action !== 'handBack') readyQueue.sleeping.set(taskId, wakesAt);
  else if (action !== 'step' || isCheckStep(state, task)) readyQueue.toCheck.add(taskId);
  else {
    const lane = laneOf(state, task);
    if (readyQueue.queued.get(taskId) === lane) return;
    readyQueue.queued.set(taskId, lane);
    const line = readyQueue.lanes.get(lane) ?? [];
    readyQueue.lanes.set(lane, line);
    line.splice(sorted ? placeIn(graph, line, task) : line.length, 0, taskId);
  }
}

/** Sorts the whole queue again, after tasks, edges or priorities have changed. */
export function rebuildReadyQueue(state: State, now: number): void {
  const { readyQueue, graph, settings } = state;
  state.scope = settings.scope
    ? reach(graph, [...settings.scope.roots, ...(state.scope ?? [])], settings.scope.needs)
    : withoutFamilies([...graph.tasks.values()], othersRequests(graph.tasks.values(), settings.person));
  for (const part of [readyQueue.lanes, readyQueue.queued, readyQueue.toCheck, readyQueue.sleeping]) part.clear();
  for (const task of [...graph.tasks.values()].sort((a, b) => compareUrgency(graph, b, a)))
    enqueue(state, task, now, false);
}

/** The most urgent task of a lane that still wants a step there. */
export function headOf(state: State, lane: Lane): Task | undefined {
  const { readyQueue, graph } = state;
  const line = readyQueue.lanes.get(lane) ?? [];
  for (let id = line.at(-1); id !== undefined; id = line.at(-1)) {
    const task = graph.tasks.get(id);
    const isCurrent = readyQueue.queued.get(id) === lane;
    const waitsElsewhere = readyQueue.sleeping.has(id) || readyQueue.toCheck.has(id);
    if (task && isCurrent && !waitsElsewhere && nextAction(state, task) === 'step') return task;
    line.pop();
    if (isCurrent) readyQueue.queued.delete(id);
  }
  return undefined;
}

export function isCheckStep(state: State, task: Task): boolean {
  return task.progress?.stage !== undefined && currentStep(state, task)?.checks !== undefined;
}

function actionOfStage(state: State, task: Task): 'step' | 'landing' | undefined {
  const { kind: stage } = stageOf(task);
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
