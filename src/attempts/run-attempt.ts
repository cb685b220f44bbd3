import { setTimeout as sleep } from 'node:timers/promises';
import { clip } from '../agent/clip.ts';
import type { AgentEvent } from '../agent/protocol.ts';
import { TaskbusError } from '../base/problem.ts';
import { headline, oneLine } from '../base/text.ts';
import { confinedTo, writesProject } from '../core/catalog/catalog.ts';
import type { AttemptSpec, CoreEvent, Ending } from '../core/engine/events.ts';
import { PLANNER } from '../core/plan/requests.ts';
import { claimsSuccess } from '../core/plan/statuses.ts';
import { dollars, sumByModel, type Usage } from '../core/report/spend.ts';
import { apiKeys, mask } from '../platform/api-keys.ts';
import { readLines } from '../platform/json-lines.ts';
import { type AttemptProcess, adoptProcess } from '../runners/attempt-process.ts';
import { commandRunner, runnerNamed } from '../runners/runners.ts';
import { attemptFiles, heardIn, readScratch } from '../store/attempt-files.ts';
import type { ReadResult } from '../store/result-files.ts';
import { timed } from '../workspaces/phases.ts';
import type { Workspace } from '../workspaces/workspaces.ts';
import type { AttemptPaths, BriefInput } from './briefing.ts';
import type { Claimant } from './budget-shares.ts';
import { lastOutput, reportedUsage } from './collect-result.ts';
import { readHandoff } from './consultations/handoff.ts';
import type { RunContext } from './context.ts';
import { hasConversation } from './continuation.ts';
import { type AttemptOutcome, closeAttempt, endingOf, publishResult, resultLeftBy } from './end-attempt.ts';
import { follow } from './process.ts';
import { type AttemptRecord, readAttempt } from './record.ts';
import { planAttempt, startAttempt } from './start-attempt.ts';

/** What a shell says when it cannot execute or find a program, by its exit code. */
const CANNOT_START: Record<number, RegExp> = {
  126: /^(?:taskbus|\/bin\/sh): .*?([^:]+): (?:Permission denied|cannot execute|Exec format error|Is a directory).*$/,
  127: /^taskbus: .*?([^:]+): (command )?not found$/,
};

/** A job's event for the core, and what must be done in the user's folder before the core gets it. */
export interface JobResult {
  event: CoreEvent;
  before?(): void;
}

const LOOK_EVERY_MS = 1000;
const DIFF_CHARACTERS = 20_000;

/** Waits for the attempt's process, and shows what changes in the workspace until it has gone. */
type Showing = <T>(running: Promise<T>) => Promise<T>;

/** Runs one attempt from its workspace to its ending. */
export async function runAttempt(
  context: RunContext,
  order: AttemptSpec,
  input: BriefInput,
  signal: AbortSignal,
): Promise<JobResult> {
  const { id } = order;
  const { shares } = context.meter;
  const onWait = (): void => showActivity(context, order, 'Waiting for a share of the budget');
  const shareUsd = await shares.take(claimantOf(context, order), signal, onWait);
  if (shareUsd === undefined)
    return unstarted(id, { kind: 'interrupted', reason: signal.aborted ? 'It was stopped.' : 'The budget is spent.' });
  return runWithShare(context, order, input, shareUsd, signal).finally(() => shares.release(id));
}

function showActivity(context: RunContext, { taskId, number }: AttemptSpec, text: string): void {
  context.emit({ type: 'activity', taskId, attempt: number, text });
}

function claimantOf({ catalog }: RunContext, { id, taskId, work }: AttemptSpec): Claimant {
  if (work.kind !== 'mode') return { id, taskId, keepsTo: 'none' };
  return { id, taskId, keepsTo: runnerNamed(catalog.config, work.runner).readsSpend ? 'run' : 'share' };
}

async function runWithShare(
  context: RunContext,
  order: AttemptSpec,
  input: BriefInput,
  shareUsd: number,
  signal: AbortSignal,
): Promise<JobResult> {
  const { task } = input;
  const workspaces = task.progress?.in_place ? context.inPlace : context.workspaces;
  const runner = order.work.kind === 'mode' ? runnerNamed(context.catalog.config, order.work.runner) : undefined;
  const obstacle = runner?.obstacle(workspaces.inPlace);
  if (obstacle !== undefined) {
    context.stopForSetup(obstacle);
    return unstarted(order.id, { kind: 'interrupted', reason: headline(obstacle) });
  }
  let workspace: Workspace;
  try {
    // The branches of a parallel step share a workspace, and another may work in it.
    const needsSetup = order.branch !== undefined || (!runner?.worksElsewhere && runsCode(context, order));
    const mayWait = needsSetup && !workspaces.inPlace && Boolean(context.catalog.config.setup);
    if (mayWait) showActivity(context, order, 'Waiting for its worktree to be set up');
    workspace = await timed(context.emit, { phase: 'setup', taskId: task.taskId }, () =>
      workspaces.open(task.taskId, needsSetup),
    );
    if (mayWait) showActivity(context, order, 'Started');
    if (order.work.kind === 'mode' && order.work.mode === PLANNER && !runner?.worksElsewhere) workspaces.warm();
  } catch (error) {
    if (!(error instanceof TaskbusError)) throw error;
    if (signal.aborted) return unstarted(order.id, { kind: 'interrupted', reason: 'It was stopped.' });
    const reason = `Its workspace could not be prepared. ${headline(error.message)}`;
    return unstarted(order.id, { kind: 'interrupted', reason, fault: error.message });
  }
  const record = { ...planAttempt(context, order, task, workspace, workspaces.inPlace), shareUsd };
  const showing = await showEdits(context, record, signal);
  if (signal.aborted) {
    await workspaces.close(task.taskId, workspace.folder, { ...record.access, outputs: [] });
    return unstarted(order.id, { kind: 'interrupted', reason: 'It was stopped.' });
  }
  const { child, cleanUp } = await startAttempt(context, record, input, workspace);
  const ended = await watchToEnd(context, record, child, showing, signal);
  await cleanUp?.();
  return deliver(context, record, ended, signal);
}

/** A planner or a reader needs no installed dependencies, and so need not wait for them. */
function runsCode({ catalog }: RunContext, { work }: AttemptSpec): boolean {
  if (work.kind !== 'mode') return true;
  const mode = catalog.modes.get(work.mode);
  return !mode || writesProject(work.edit) || confinedTo(mode, work.edit).shell;
}

/** Finishes an attempt that an earlier coordinator started, whether its process still runs or not. */
export async function adoptAttempt(context: RunContext, id: string, signal: AbortSignal): Promise<JobResult> {
  const files = attemptFiles(context.layout, id);
  const record = readAttempt(context.layout, id);
  if (!record?.process)
    return unstarted(id, { kind: 'interrupted', reason: 'The coordinator was killed before it began.' });
  context.meter.shares.hold(claimantOf(context, record.order), record.shareUsd ?? 0);
  const closed = readScratch<AttemptOutcome>(files.ending);
  for (const call of closed?.outcome.calls ?? []) context.meter.count(call, false, id);
  if (closed) return deliver(context, record, closed, signal);
  const showing = await showEdits(context, record, signal);
  const ended = await watchToEnd(context, record, adoptProcess(record.process, files), showing, signal);
  return deliver(context, record, ended, signal);
}

async function watchToEnd(
  context: RunContext,
  record: AttemptRecord,
  child: AttemptProcess,
  showing: Showing,
  signal: AbortSignal,
): Promise<AttemptOutcome> {
  const { taskId, number, work, id } = record.order;
  const files = attemptFiles(context.layout, id);
  const runner =
    work.kind === 'mode' ? runnerNamed(context.catalog.config, work.runner) : commandRunner({ command: work.command });
  let latest: string | undefined;
  const show = (event: AgentEvent): void => {
    if (event.type === 'edit' && work.kind === 'mode' && work.showEdits) context.emit({ ...event, taskId });
    if (event.type !== 'activity') return;
    // Of a burst of output, only the last line is shown.
    if (latest === undefined) {
      queueMicrotask(() => {
        context.emit({ type: 'activity', taskId, attempt: number, text: mask(latest ?? '', apiKeys()) });
        latest = undefined;
      });
    }
    latest = event.text;
  };
  const outcome = await showing(follow(context, child, { id, files, record, runner, taskId, signal, show }));
  // The wrapper's own shell says so when the program is not there, which no retry would fix.
  const missing = work.kind === 'mode' && CANNOT_START[outcome.exitCode ?? 0]?.exec(lastOutput(files, ['stderr']));
  if (missing && !child.adopted) {
    const program = `"${missing[1]?.trim()}"`;
    const cause = outcome.exitCode === 126 ? `${program} cannot be executed` : `there is no program ${program}`;
    const detail = `The runner ${work.runner} cannot start: ${cause}. Fix its command in .state/config.yaml.`;
    outcome.stop = { type: 'stop', reason: 'setup', detail };
    context.stopForSetup(detail);
  }
  return closeAttempt(context, record, files, outcome);
}

/** Reads what a finished attempt left, for the core. */
export async function deliver(
  context: RunContext,
  record: AttemptRecord,
  ended: AttemptOutcome,
  signal: AbortSignal,
): Promise<JobResult> {
  const { id } = record.order;
  const files = attemptFiles(context.layout, id);
  const read = resultLeftBy(record, files);
  const { calls } = ended.outcome;
  const { meter, catalog } = context;
  const reported = calls.length === 0 ? reportedUsage(read, files, catalog.config) : [];
  for (const used of reported) meter.count(used, false, id);
  const consulted = readLines<Usage>(files.consulted);
  for (const used of consulted) meter.count(used, record.budget?.file === meter.budget.file, id);

  const judged = endingOf(record, files, ended, read);
  const ending = (isUnfinished(read) && meter.shares.noteIfUsedUp(id) && outOfShare(record, judged, read)) || judged;
  meter.shares.release(id);
  const handoff = ending.kind === 'result' ? await readHandoff(context, id, ending.result, signal) : undefined;
  return {
    event: {
      type: 'attemptEnded',
      id,
      ending: handoff && ending.kind === 'result' ? { ...ending, result: handoff.result } : ending,
      usage: sumByModel([...calls, ...reported, ...consulted, ...(handoff?.usage ?? [])]),
      input: ended.change.input,
      specs: record.specs,
      heard: heardIn(files),
      conversed: hasConversation(files),
    },
    before: () => publishResult(context, record, files, read),
  };
}

function isUnfinished(read: ReadResult | undefined): read is ReadResult & { ok: true } {
  if (!read?.ok) return false;
  const { status, outcome, remaining = [], planned_subtasks: subtasks = [] } = read.value;
  if (!claimsSuccess(read.value)) return status !== 'Blocked';
  return remaining.length > 0 && subtasks.length === 0 && outcome === undefined;
}

/** An agent that stopped where its share ended has done as it was told, so the task goes on at no cost in retries. */
function outOfShare({ shareUsd = 0 }: AttemptRecord, judged: Ending, read: ReadResult & { ok: true }): Ending {
  if (judged.kind !== 'result' && judged.kind !== 'invalid') return judged;
  const { error_message: error, summary, remaining = [] } = read.value;
  const said = [error ?? summary, ...remaining.map((item) => `Remaining: ${item}`)].filter(Boolean).join(' ');
  const reason = `It used up its share of the budget, ${dollars({ cost_usd: shareUsd })}. ${oneLine(said)}`;
  return { kind: 'interrupted', reason: headline(reason, 600), digest: read.digest };
}

function unstarted(id: string, ending: Ending): JobResult {
  return { event: { type: 'attemptEnded', id, ending, usage: [] } };
}

/** The built-in agent reports each edit itself. For other runners this polls the workspace, and ignores a poll that fails. */
async function showEdits(
  context: RunContext,
  { order: { work, taskId }, folder }: AttemptPaths,
  signal: AbortSignal,
): Promise<Showing> {
  const unwatched: Showing = (running) => running;
  if (work.kind !== 'mode' || !work.showEdits) return unwatched;
  if (runnerNamed(context.catalog.config, work.runner).reportsBy === 'tool') return unwatched;
  const { LiveEdits } = await import('../git/worktree/live-edits.ts');
  const edits = await LiveEdits.from(folder).catch(() => undefined);
  if (!edits) return unwatched;

  return async (running) => {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    running.then(end, end);
    for (let isLast = false; !isLast; ) {
      isLast = await sleep(LOOK_EVERY_MS, false, { signal: ended.signal, ref: false }).catch(() => true);
      if (signal.aborted) break;
      for (const { path, diff } of await edits.take().catch(() => []))
        context.emit({ type: 'edit', taskId, path, diff: clip(mask(diff, apiKeys()), DIFF_CHARACTERS) });
    }
    return running;
  };
}
