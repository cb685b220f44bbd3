import { authorshipIn } from '../attempts/authorship.ts';
import { untilSaved } from '../attempts/claimed.ts';
import { secondOpinion } from '../attempts/consultations/second-opinion.ts';
import type { RunContext } from '../attempts/context.ts';
import { maskSecrets } from '../checks/secrets.ts';
import { findMode } from '../core/catalog/catalog.ts';
import type { CoreEvent, Effect } from '../core/engine/events.ts';
import { hasOutsideWork, isVouchedFor, mayHaveChangedProject } from '../core/plan/progress.ts';
import type { Usage } from '../core/report/spend.ts';
import type { CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { Task } from '../generated/formats.ts';
import { keptWork } from '../git/history/review.ts';
import { readThread } from '../store/threads.ts';
import { type LandingRequest, type MovedBar, STOPPED, type Workspaces } from '../workspaces/workspaces.ts';
import { checkStep } from './check-step.ts';

/** What lands meanwhile can change which tests a change moves, and each new set needs an opinion of its own. */
const MOST_OPINIONS = 3;

export async function land(
  context: RunContext,
  { id, task, request: asked, subtasks, final, needsApproval }: Extract<Effect, { type: 'land' }>,
  signal: AbortSignal,
): Promise<CoreEvent> {
  const workspaces = await whereWorkIs(context, task);

  const author = authorshipIn(workspaces.inPlace ? [] : readThread(context.layout, task.taskId));
  const wrote = mayHaveChangedProject(task) || task.progress?.by_hand !== undefined;
  const request: LandingRequest = {
    id,
    task,
    subtasks,
    final,
    needsApproval,
    needsProof: context.catalog.config.unproven === 'ask' && !task.progress?.approved && !isVouchedFor(task),
    wrote,
    fromFolder: task.progress?.from_folder,
    snapshot: task.progress?.snapshot,
    result: workspaces.inPlace ? undefined : await outsideResult(context, task),
    ...author,
    signal,
  };
  const usage: Usage[] = [];
  let landing = await workspaces.land(request);
  for (let round = 0; landing.kind === 'moved' && round < MOST_OPINIONS; round++) {
    const bar: MovedBar = landing;
    const opinion = await secondOpinion(context, { task, request: asked, summary: author.summary }, bar, signal);
    const { outcome, why } = opinion;
    usage.push(...opinion.usage);
    if (signal.aborted) landing = STOPPED;
    else if (outcome === 'changes') landing = refusalOf(bar, [why, ...opinion.findings]);
    else
      landing = await workspaces.land({ ...request, opinion: { id: bar.id, approved: outcome === 'approved', why } });
  }
  if (landing.kind === 'moved')
    landing = { kind: 'held', reason: 'The branch kept moving while test-critic judged it.' };
  return { type: 'landingEnded', id, landing: await withMaskedOutput(landing), usage };
}

/** What a result file names is held to the limits of the task, and to those of its mode if it has only one. */
async function outsideResult({ catalog, layout }: RunContext, task: Task): Promise<LandingRequest['result']> {
  const { outside, by_hand: byHand } = task.progress ?? {};
  if (!outside?.files) return undefined;
  await untilSaved(layout.root, outside.files, outside.saved);
  const { suggested_mode: mode, flow, files, must_not_modify: mustNotModify = [] } = task.delegation_details ?? {};
  const edit = (mode !== undefined && flow === undefined && findMode(catalog, mode)?.edit) || ['**'];
  const access = { edit, files, mustNotModify, dropStrays: false, outputs: outside.files };
  return { takenFor: String(outside.saved), replacesWork: byHand === 'result', access };
}

function refusalOf({ moves, outputs, tree }: MovedBar, objections: string[]): Landing {
  const remedy = 'Put the tests and their configuration back, and make the code pass them.';
  return {
    kind: 'refused',
    reason: `The change weakens the tests, and test-critic objects. ${moves[0]}`,
    details: [...objections, ...moves.slice(1), remedy, ...outputs].filter(Boolean).join('\n'),
    input: tree,
  };
}

export async function runChecks(
  context: RunContext,
  { id, task, subtasks, which, mayOverlap }: Extract<Effect, { type: 'runChecks' }>,
  signal: AbortSignal,
  send: (event: CoreEvent) => void,
): Promise<CoreEvent> {
  const onSlow = mayOverlap ? () => send({ type: 'checksSlow', id }) : undefined;
  const verdict = await checkStep(context, { task, which, signal, onSlow }, subtasks);
  return { type: 'checksEnded', id, verdict: await withMaskedOutput(verdict) };
}

/** A check may print what it read from `.env`, and its output can end up in a question, which gets committed. */
async function withMaskedOutput<T extends Landing | CheckVerdict>(verdict: T): Promise<T> {
  const masked = { ...verdict };
  for (const key of ['details', 'symptom', 'fault']) {
    const text: unknown = Reflect.get(verdict, key);
    if (typeof text === 'string') Object.assign(masked, { [key]: await maskSecrets(text) });
  }
  return masked;
}

/** The user's own work is in their folder. If they set Implemented on a task that has kept work, they mean that work. */
async function whereWorkIs({ repository, workspaces, inPlace }: RunContext, task: Task): Promise<Workspaces> {
  const { progress } = task;
  if (!repository || progress?.in_place) return inPlace;
  if (hasOutsideWork(task)) return workspaces;
  if (progress?.by_hand === 'result') return inPlace;
  const isOwnWork = progress?.by_hand === 'status' && progress.attempts === undefined;
  return isOwnWork || (progress?.by_hand === 'status' && !(await keptWork(repository, task))) ? inPlace : workspaces;
}
