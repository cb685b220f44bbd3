import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { refusal } from '../../base/problem.ts';
import { acquireLock } from '../../store/lock.ts';
import { commitObstacle, readHead } from '../head.ts';
import { runFile } from '../records.ts';
import type { Repository } from '../repository.ts';
import { type Move, readMove, runRecorded } from './move-record.ts';
import { concludeMove, finishMove } from './move-recovery.ts';

/** `stale`: the branch is no longer where the move starts, so the commit must be made again. */
export type MoveOutcome = { kind: 'moved' | 'stale' } | { kind: 'held'; reason: string };

/** These flags also override the user's `branch.<name>.mergeOptions` and `merge.*` settings. */
const FAST_FORWARD = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-squash', '--no-verify-signatures'];
/** An editor's background `git status` holds the index for moments at a time. */
const INDEX_WAITS_MS = [20, 50, 100, 200, 400];
const FILES_CHANGED = 'Your files changed while the change was landing.';
const LOCK_WAIT_MS = 90_000;

/** Every move of the user's branch goes through here. It is safe against other taskbus processes and against a kill. */
export function moveBranch(repository: Repository, move: Move): Promise<MoveOutcome> {
  return withBranchLock(repository, async (): Promise<MoveOutcome> => {
    const earlier = (await finishEarlierMove(repository)) ?? (await waitForIndex(repository));
    if (earlier) return { kind: 'held', reason: earlier };
    const head = await readHead(repository);
    const reason = commitObstacle(repository, head, move.branch);
    if (reason) return { kind: 'held', reason };
    if (head.commit !== move.from) return { kind: 'stale' };

    const command =
      move.kind === 'files'
        ? ['merge', '-q', ...FAST_FORWARD, move.to]
        : ['update-ref', '-m', 'taskbus: commit', move.branch, move.to, move.from];
    // git refuses to merge over uncommitted files that are part of the change, so `finishMove` makes that move instead.
    const gitError = move.taken ? FILES_CHANGED : await runRecorded(repository, move, command);
    const { commit } = await readHead(repository, move.branch);
    if (commit === move.to && move.kind === 'files') concludeMove(repository, move);
    else {
      const result = await finishMove(repository, move);
      if (result.kind === 'stuck') return { kind: 'held', reason: result.reason };
      if (result.kind === 'undone' && (commit !== move.from || move.interrupted)) return { kind: 'stale' };
      if (result.kind === 'undone') return { kind: 'held', reason: gitError ?? 'The branch was switched meanwhile.' };
    }
    return { kind: 'moved' };
  });
}

/** Finishes a move that a kill interrupted. Returns the reason if it cannot. */
export async function recoverBranch(repository: Repository): Promise<string | undefined> {
  if (!readMove(repository)) return undefined;
  return withBranchLock(repository, () => finishEarlierMove(repository));
}

async function withBranchLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  const lock = await acquireLock(runFile(repository, 'branch.lock'), { purpose: 'landing', waitMs: LOCK_WAIT_MS });
  if (!lock.ok) throw refusal(`Another taskbus (pid ${lock.owner.pid}) is moving the branch.`, 'Try again later.');
  try {
    return await work();
  } finally {
    lock.release();
  }
}

async function finishEarlierMove(repository: Repository): Promise<string | undefined> {
  const move = readMove(repository);
  const result = move && (await finishMove(repository, move));
  return result?.kind === 'stuck' ? result.reason : undefined;
}

async function waitForIndex({ gitDir }: Repository): Promise<string | undefined> {
  const lock = join(gitDir, 'index.lock');
  for (const wait of INDEX_WAITS_MS) {
    if (!existsSync(lock)) return undefined;
    await delay(wait);
  }
  return `Another git command holds ${lock}. Let it finish, or remove that file if none is running.`;
}
