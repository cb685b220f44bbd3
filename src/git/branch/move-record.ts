import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify, type ProcessIdentity } from '../../platform/processes.ts';
import type { TreeEntry } from '../changes.ts';
import { gitArguments, gitEnvironment, nulSeparated } from '../git.ts';
import { readRecord, runFile, writeRecord } from '../records.ts';
import type { Repository } from '../repository.ts';
import type { Receipt } from './receipts.ts';

/** A move of the person's branch. It is on disk from before git starts until branch, index and files agree. */
export interface Move {
  /** `state` changes no file, since the files are where the commit came from, as with the live state. */
  kind: 'files' | 'state';
  branch: string;
  from: string;
  to: string;
  receipts: Receipt[];
  /** Uncommitted files that the commit was made from, and that may be replaced while they are as given here. */
  taken?: TreeEntry[];
  git?: { process?: ProcessIdentity; startedAt: number };
  /** Some git was killed in this move, so files may be half written. */
  interrupted?: boolean;
}

/** A lock made later than this after a git's last sign of life is somebody else's. */
const LOCK_WINDOW_MS = 2000;
/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_SLACK_MS = 20;

export function readMove(repository: Repository): Move | undefined {
  return readRecord(runFile(repository, 'move.json'));
}

function saveMove(repository: Repository, move: Move): void {
  writeRecord(runFile(repository, 'move.json'), move);
}

export function forgetMove(repository: Repository): void {
  rmSync(runFile(repository, 'move.json'), { force: true });
}

/**
 * Runs a git command that changes the person's folder, and returns its complaint if it fails. It starts only once its
 * pid is on record, and goes on to its end if taskbus is killed: it has a group of its own, and writes to no pipe.
 */
export async function runRecorded(
  repository: Repository,
  move: Move,
  args: readonly string[],
  paths?: readonly string[],
): Promise<string | undefined> {
  const [log, trace, list] = [runFile(repository, 'log'), runFile(repository, 'trace'), runFile(repository, 'paths')];
  mkdirSync(runFile(repository), { recursive: true });
  rmSync(trace, { force: true });
  if (paths) writeFileSync(list, nulSeparated(paths));
  const command = gitArguments([...args, ...(paths ? [`--pathspec-from-file=${list}`, '--pathspec-file-nul'] : [])]);
  const gated = process.platform !== 'win32';
  const output = openSync(log, 'w');
  move.git = { startedAt: Date.now() };
  if (!gated) saveMove(repository, move);
  const child = spawn(gated ? 'sh' : 'git', gated ? ['-c', 'read go && exec git "$@"', 'sh', ...command] : command, {
    cwd: repository.top,
    env: gitEnvironment({ GIT_TRACE2_EVENT: trace, GIT_LITERAL_PATHSPECS: '1', GIT_REFLOG_ACTION: 'taskbus' }),
    stdio: ['pipe', output, output],
    detached: true,
    windowsHide: true,
  });
  closeSync(output);
  const exit = once(child, 'exit');
  child.stdin?.on('error', () => {});
  try {
    move.git.process = identify(child.pid ?? 0);
    saveMove(repository, move);
    child.stdin?.write('\n');
  } finally {
    child.stdin?.end();
  }
  const [exitCode] = await exit;
  if (exitCode === 0) return undefined;
  clearLocksIfKilled(repository, move);
  return readFileSync(log, 'utf8').trim() || 'git was killed.';
}

/** For a git that has ended. If it never reached its own clean-up, removes the locks that were made while it ran. */
export function clearLocksIfKilled(repository: Repository, move: Move): void {
  if (!move.git) return;
  const trace = runFile(repository, 'trace');
  const lastSign = statSync(trace, { throwIfNoEntry: false })?.mtimeMs;
  // Processes that git starts write to the same file, with a slash in their `sid`.
  if (lastSign !== undefined && /"event":"atexit","sid":"[^"/]*"/.test(readFileSync(trace, 'utf8'))) return;
  const [earliest, latest] = [move.git.startedAt - CLOCK_SLACK_MS, (lastSign ?? move.git.startedAt) + LOCK_WINDOW_MS];
  const locked = ['index', 'HEAD', 'ORIG_HEAD'].map((name) => join(repository.gitDir, name));
  for (const file of [...locked, join(repository.commonDir, move.branch)]) {
    const lock = statSync(`${file}.lock`, { throwIfNoEntry: false });
    const made = lock?.birthtimeMs || lock?.mtimeMs;
    if (made !== undefined && made >= earliest && made <= latest) rmSync(`${file}.lock`, { force: true });
  }
  move.git = undefined;
  move.interrupted = true;
  saveMove(repository, move);
}
