import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { formatProblem } from '../base/problem.ts';
import { outputPaths } from '../checks/access.ts';
import { writesProject } from '../core/catalog/catalog.ts';
import type { AttemptSpec } from '../core/engine/events.ts';
import { claimsSuccess, isFinal } from '../core/plan/statuses.ts';
import type { Result } from '../generated/formats.ts';
import { uncommittedFiles } from '../git/status.ts';
import { changedAt, writeDurably } from '../platform/files.ts';
import { type AttemptFiles, attemptFiles, writeScratch } from '../store/attempt-files.ts';
import { renewLease } from '../store/claim-files.ts';
import { type ReadResult, readResult } from '../store/result-files.ts';
import { shownPath } from '../store/run-folder.ts';
import { readThread } from '../store/threads.ts';
import { type BriefInput, briefAttempt } from './briefing.ts';
import { withoutSecrets } from './collect-result.ts';
import type { RunContext } from './context.ts';
import { type AttemptOutcome, keepArtifact } from './end-attempt.ts';
import { type AttemptRecord, writesTaskFile } from './record.ts';
import { clearResultPath, planAttempt } from './start-attempt.ts';

/** A claim has no process whose exit could be awaited, so its result file is polled. */
const POLL_MS = 100;
/** An IDE saves a result and its files in any order, and may still be saving. */
const QUIET_MS = 1500;

/** Writes the brief of a claimed attempt. Its record comes last, since that is what the claimer waits for. */
export async function handOver(context: RunContext, order: AttemptSpec, input: BriefInput): Promise<AttemptRecord> {
  const { layout } = context;
  const files = attemptFiles(layout, order.id);
  const workspace = { folder: layout.root, conflicts: [] };
  const record = planAttempt(context, order, input.task, workspace, true);
  await briefAttempt(context, record, { ...input, conflicts: [] }, 'claim');
  if (writesTaskFile(order)) clearResultPath(context, record, files);
  renewLease(layout, order.id);
  writeScratch(files.record, JSON.stringify(record));
  return record;
}

interface Waiting {
  inPlace: boolean;
  signal: AbortSignal;
  /** Gets, after each poll, whether the holder has yet to report. */
  onAway(away: boolean): void;
}

/** Waits for a final result whose files have stopped changing, and takes those files; or for the lease to lapse. */
export async function awaitReport(
  context: RunContext,
  record: AttemptRecord,
  { inPlace, signal, onAway }: Waiting,
): Promise<AttemptOutcome> {
  const files = attemptFiles(context.layout, record.order.id);
  let complainedOf: string | undefined;
  for (;;) {
    if (signal.reason === 'leave') return new Promise(() => {});
    if (signal.aborted) return { outcome: { cause: 'stopped', calls: [] }, change: {} };
    const read = claimedResult(context, record);
    if (read?.ok && isFinal(read.value)) {
      onAway(false);
      if (hasStoppedChanging(record, files, read.value)) return takeWork(context, record, read, inPlace);
    } else if (await hasLapsed(context, record)) {
      return {
        outcome: { cause: 'stopped', calls: [] },
        change: {},
        why: `The claim by ${record.order.holder} has lapsed.`,
      };
    } else {
      if (read && !read.ok && read.digest !== complainedOf && ageOf(record.resultPath) >= QUIET_MS) {
        complainedOf = read.digest;
        context.emit({
          type: 'notice',
          taskId: record.order.taskId,
          text: read.problems.map(formatProblem).join('\n'),
        });
      }
      onAway(true);
    }
    await delay(POLL_MS);
  }
}

/** The result that the holder has written so far, under either separator. */
export function claimedResult(
  { layout, results }: Pick<RunContext, 'layout' | 'results'>,
  record: AttemptRecord,
): (ReadResult & { path: string }) | undefined {
  const { order, resultPath } = record;
  const [path = resultPath] = writesTaskFile(order) ? results.pathsOf(order.taskId) : [];
  const read = readResult(path, shownPath(layout, path), order.taskId);
  return read && { ...read, path };
}

function hasStoppedChanging({ resultPath, folder }: AttemptRecord, files: AttemptFiles, result: Result): boolean {
  if (existsSync(files.reported)) return true;
  const paths = [resultPath, ...pathsIn(folder, result.output_references ?? []).map((path) => join(folder, path))];
  return paths.every((path) => ageOf(path) >= QUIET_MS);
}

async function takeWork(
  context: RunContext,
  record: AttemptRecord,
  read: ReadResult & { path: string; ok: true },
  inPlace: boolean,
): Promise<AttemptOutcome> {
  const { layout } = context;
  const { order, access } = record;
  const result = read.value;
  if (read.path !== record.resultPath && read.bytes) writeDurably(record.resultPath, read.bytes);
  const outcome: AttemptOutcome['outcome'] = { cause: 'exited', calls: [] };
  if (!claimsSuccess(result)) return { outcome, change: {} };

  const kept = keepArtifact(record, result);
  const named = result.output_references ?? [];
  // What was reported before may have been fixed since. A reviewer names files that it only read.
  const earlier = readThread(layout, order.taskId).flatMap(
    (entry) => (entry.claimed && entry.wrote && entry.outputs) || [],
  );
  const stillThere = pathsIn(layout.root, earlier).filter((path) => existsSync(join(layout.root, path)));
  const own = writesProject(access.edit)
    ? [...stillThere, ...named]
    : pathsIn(layout.root, named).filter((path) => path.startsWith('.state/') && access.edit.length > 0);
  const paths = [...new Set([...own, ...kept])];
  const workspaces = inPlace ? context.inPlace : context.workspaces;
  const { secrets, ...change } = await workspaces.takeFromFolder(order.taskId, paths, { ...access, outputs: paths });
  withoutSecrets(read, record.resultPath, shownPath(layout, record.resultPath), secrets);
  return { outcome, change };
}

function pathsIn(folder: string, outputs: readonly string[]): string[] {
  return outputs.flatMap((output) => outputPaths(folder, output));
}

/** A missing file is old, and one dated in the future is no reason to wait for ever. */
function ageOf(path: string): number {
  return Math.abs(Date.now() - changedAt(path));
}

/** Edits in a shared folder may be someone else's, so edits alone extend a claim by at most this many leases. */
const MOST_LEASES_BY_EDITS = 8;

const renewedByEdits = new WeakMap<AttemptRecord, number>();

/** A lease runs from the holder's last sign of life: a command or tool call, the result file, or an edited file. */
async function hasLapsed(
  { layout, catalog }: Pick<RunContext, 'layout' | 'catalog'>,
  record: AttemptRecord,
): Promise<boolean> {
  const leaseMs = catalog.config.timeouts.lease_seconds * 1000;
  const heardOf = Math.max(changedAt(attemptFiles(layout, record.order.id).lease), changedAt(record.resultPath));
  if (Date.now() < Math.max(heardOf, renewedByEdits.get(record) ?? 0) + leaseMs) return false;
  const edited = Math.min(await lastEdit(layout.root), heardOf + (MOST_LEASES_BY_EDITS - 1) * leaseMs);
  renewedByEdits.set(record, edited);
  return Date.now() >= edited + leaseMs;
}

/** When an uncommitted file was last changed. Outside git that is unknown, and this returns 0. */
async function lastEdit(root: string): Promise<number> {
  return (await uncommittedFiles(root)).reduce((latest, { at }) => Math.max(latest, at), 0);
}
