import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { refusal } from '../../base/problem.ts';
import { acquireLock } from '../../store/lock.ts';
import { obstacle, readHead } from '../head.ts';
import { runFile } from '../records.ts';
import type { Repository } from '../repository.ts';
import { type Move, readMove, runRecorded } from './move-record.ts';
import { concludeMove, settleMove } from './move-recovery.ts';

/** `stale`: the branch is no longer where the move starts, so the commit must be made again. */
export type MoveOutcome = { kind: 'moved' | 'stale' } | { kind: 'held'; reason: string };

/** The flags also overrule whatever `branch.<name>.mergeOptions` and `merge.*` say. */
const FAST_FORWARD = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-squash', '--no-verify-signatures'];
/** An editor's background `git status` holds the index for moments at a time. */
const INDEX_WAITS_MS = [20, 50, 100, 200, 400];
const TAKEN_IN_THE_WAY = 'Your files changed just as it was landing.';
const LOCK_WAIT_MS = 90_000;

/** The one way in which taskbus moves the person's branch. Safe against other taskbus processes, and against a kill. */
export function moveBranch(repository: Repository, move: Move): Promise<MoveOutcome> {
  return withBranchLock(repository, async (): Promise<MoveOutcome> => {
    const earlier = (await settleEarlierMove(repository)) ?? (await waitForIndex(repository));
    if (earlier) return { kind: 'held', reason: earlier };
    const head = await readHead(repository);
    const reason = obstacle(repository, head, move.branch);
    if (reason) return { kind: 'held', reason };
    if (head.commit !== move.from) return { kind: 'stale' };

    const command =
      move.kind === 'files'
        ? ['merge', '-q', ...FAST_FORWARD, move.to]
        : ['update-ref', '-m', 'taskbus: commit', move.branch, move.to, move.from];
    // git would refuse to merge over the taken files, so that move is made as an interrupted one is finished.
    const complaint = move.taken ? TAKEN_IN_THE_WAY : await runRecorded(repository, move, command);
    const { commit } = await readHead(repository, move.branch);
    if (commit === move.to && move.kind === 'files') concludeMove(repository, move);
    else {
      const settled = await settleMove(repository, move);
      if (settled.kind === 'stuck') return { kind: 'held', reason: settled.reason };
      if (settled.kind === 'undone' && (commit !== move.from || move.interrupted)) return { kind: 'stale' };
      if (settled.kind === 'undone') return { kind: 'held', reason: complaint ?? 'The branch was switched meanwhile.' };
    }
    return { kind: 'moved' };
  });
}

/** Finishes a move that a kill left half done. Says why, if it cannot. */
export async function recoverBranch(repository: Repository): Promise<string | undefined> {
  if (!readMove(repository)) return undefined;
  return withBranchLock(repository, () => settleEarlierMove(repository));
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

async function settleEarlierMove(repository: Repository): Promise<string | undefined> {
  const move = readMove(repository);
  const settled = move && (await settleMove(repository, move));
  return settled?.kind === 'stuck' ? settled.reason : undefined;
}

async function waitForIndex({ gitDir }: Repository): Promise<string | undefined> {
  const lock = join(gitDir, 'index.lock');
  for (const wait of INDEX_WAITS_MS) {
    if (!existsSync(lock)) return undefined;
    await delay(wait);
  }
  return `Another git command holds ${lock}. Let it finish, or remove that file if none is running.`;
}
