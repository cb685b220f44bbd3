import type { Result, Task } from '../generated/formats.ts';
import { FAIL, failureTarget, targetOf } from './flow.ts';
import { childrenOf, descendantsOf, findLastTask, isReady } from './graph.ts';
import { goTo, makeDue, NOWHERE, requestLanding } from './moves.ts';
import { outlineOf, rationaleOf } from './outline.ts';
import { currentStep } from './position.ts';
import { ask, titleOf } from './questions.ts';
import { taskAdded } from './run-event.ts';
import { isClosed, isFailed } from './statuses.ts';
import { plural } from './text.ts';
import { isUntrusted, markFor } from './trust.ts';
import { callOff, note, progressIn, report, setStatus, type Turn, taskIn, update } from './turn.ts';

/** Adds planned subtasks to the plan. With `lands`, they wait until their parent's change has landed. */
export function adoptChildren(
  turn: Turn,
  parentId: string,
  children: readonly Task[],
  { outcome, lands, result }: { outcome: string; lands: boolean; result: Result },
): void {
  const { state } = turn;
  dropUnstartedPlan(turn, parentId, new Set(children.map((child) => child.taskId)));
  const added = children.filter((child) => !state.graph.tasks.has(child.taskId));
  if (added.length > 0) state.revision++;
  for (const child of added) state.graph.tasks.set(child.taskId, child);
  const untrusted = markFor(state.graph, parentId);
  for (const child of added) {
    update(turn, child.taskId, { added: state.revision, origin: 'subtask', untrusted });
    report(turn, taskAdded(child, 'coordinator'));
  }
  turn.reshaped = true;
  if (lands) return requestLanding(turn, parentId, { outcome, rationale: rationaleOf(result) });
  update(turn, parentId, { outcome });
  releaseChildren(turn, parentId);
}

/** Cancels the subtasks of a plan that was never let go, because it was turned down or replaced. */
export function dropUnstartedPlan(turn: Turn, parentId: string, keep: ReadonlySet<string> = new Set()): void {
  const { outcome, stage, proposals = [] } = progressIn(turn, parentId);
  if (outcome === undefined || stage === 'children') return;
  for (const id of proposals) turn.effects.push({ type: 'closeQuestion', id, why: 'its plan was set aside' });
  for (const { taskId, status, progress } of descendantsOf(turn.state.graph, parentId)) {
    if (status !== 'Pending' || progress?.origin !== 'subtask' || keep.has(taskId)) continue;
    setStatus(turn, taskId, 'Cancelled', {}, { reason: 'Its plan was set aside.' });
  }
  update(turn, parentId, { outcome: undefined, proposals: undefined, rationale: undefined });
}

/** The parent's own change has landed. A plan made for a person's request is theirs to approve. */
export function proposeChildren(turn: Turn, parentId: string): void {
  const parent = taskIn(turn, parentId);
  const open = descendantsOf(turn.state.graph, parentId).filter((child) => !isClosed(child));
  const isPlan = parent.progress?.origin === 'request' && parent.progress.wrote !== true && !parent.progress.detour;
  const untrusted = isUntrusted(turn.state.graph, parent);
  const needsApproval = untrusted || (isPlan && !turn.state.settings.approvePlans);
  update(turn, parentId, { rationale: undefined });
  if (open.length === 0 || !needsApproval) return releaseChildren(turn, parentId);
  const warning = untrusted ? ' It was made from text from outside the project, so read all of it.' : '';
  const outline = outlineOf(open, parentId, untrusted).join('\n');
  ask(turn, parentId, {
    kind: untrusted ? 'untrusted' : 'plan',
    question: `Carry out this plan of ${plural(open.length, 'task')} for "${titleOf(parent)}"?${warning}`,
    options: [
      { label: 'approve', description: 'Carry it out. Or say in your own words what to change.' },
      { label: 'reject', description: 'Cancel the request and its tasks.' },
    ],
    free_text: true,
    details: [untrusted && parent.description, parent.progress?.rationale, outline].filter(Boolean).join('\n\n'),
  });
}

/** A task that has asked a long question waits for the answer whatever it reports, and then repeats its step. */
export function awaitResearch(turn: Turn, parentId: string): boolean {
  const isAsked = ({ status, progress }: Task): boolean => progress?.origin === 'question' && status === 'Pending';
  if (!childrenOf(turn.state.graph, parentId).some(isAsked)) return false;
  // A plan that was never approved must not be let go with the question.
  dropUnstartedPlan(turn, parentId);
  update(turn, parentId, { researching: true });
  releaseChildren(turn, parentId);
  return true;
}

/** The approval is of the subtasks that the question showed. */
export function approveChildren(turn: Turn, parentId: string): void {
  for (const task of descendantsOf(turn.state.graph, parentId))
    if (task.progress?.untrusted === 'unapproved' && !isClosed(task))
      update(turn, task.taskId, { untrusted: undefined });
  releaseChildren(turn, parentId);
}

export function releaseChildren(turn: Turn, parentId: string): void {
  setStatus(turn, parentId, 'In Progress', { stage: 'children', error: undefined, landing: undefined });
}

/** Moves a parent on once its children have finished, or can get no further. */
export function reviewParent(turn: Turn, parent: Task): void {
  const { graph } = turn.state;
  const ids = graph.children.get(parent.taskId);
  const stage = parent.progress?.stage;
  // One that someone else planned and marked In Progress also waits for its children.
  const waits = stage === 'children' || (stage === undefined && parent.status === 'In Progress' && ids !== undefined);
  if (!waits || parent.status === 'Cancelled' || parent.status === 'Blocked') return;

  if (!parent.progress?.proposals && !findLastTask(graph, ids, (child) => !isClosed(child)))
    return resume(turn, parent);
  const isMoving = (child: Task): boolean =>
    child.status === 'In Progress' || child.status === 'Implemented' || isReady(graph, child);
  const moving = findLastTask(graph, ids, isMoving);
  const failed = moving ? undefined : findLastTask(graph, ids, isFailed);
  if (failed) failStep(turn, parent, `Its subtask ${failed.taskId} failed.`);
  else releaseChildren(turn, parent.taskId);
}

/** A cancelled parent takes its open subtasks with it. */
export function cancelDescendants(turn: Turn, parentId: string): void {
  for (const task of descendantsOf(turn.state.graph, parentId)) {
    if (isClosed(task)) continue;
    callOff(turn, task, 'its task was cancelled');
    setStatus(turn, task.taskId, 'Cancelled', { cancelled_with: parentId }, { reason: `${parentId} was cancelled.` });
  }
}

function resume(turn: Turn, parent: Task): void {
  const { taskId } = parent;
  if (parent.progress?.researching) return makeDue(turn, taskId, { researching: undefined, error: undefined });
  const children = childrenOf(turn.state.graph, taskId);
  const step = currentStep(turn.state, parent);
  if (children.length > 0 && children.every((child) => child.status === 'Cancelled') && !parent.progress?.wrote) {
    return setStatus(turn, taskId, 'Cancelled', NOWHERE, { reason: 'All of its subtasks were cancelled.' });
  }
  const lines = children.map((child) => `${child.taskId} (${child.status}): ${titleOf(child)}`);
  note(turn, taskId, { kind: 'note', text: 'Its subtasks have finished.', details: lines.join('\n') });
  const outcome = parent.progress?.outcome;
  update(turn, taskId, { outcome: undefined, error: undefined });
  if (step && !parent.progress?.by_hand) goTo(turn, taskId, targetOf(step, outcome));
  else requestLanding(turn, taskId);
}

/** Unless the flow has somewhere to go, the parent keeps its place, and goes on if the subtask is retried. */
function failStep(turn: Turn, parent: Task, reason: string): void {
  const step = currentStep(turn.state, parent);
  if (!step || failureTarget(step) === FAIL) {
    return setStatus(turn, parent.taskId, 'Failed', { stage: 'children', error: reason }, { reason });
  }
  note(turn, parent.taskId, { kind: 'setback', text: reason });
  update(turn, parent.taskId, { outcome: undefined, researching: undefined });
  goTo(turn, parent.taskId, failureTarget(step), reason);
}
