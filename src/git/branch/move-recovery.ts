import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isAlive } from '../../platform/processes.ts';
import { type Difference, differences, SUBMODULE_MODE, type TreeEntry } from '../changes.ts';
import { gitBytes, tryGit } from '../git.ts';
import { isAncestor, obstacle, readHead } from '../head.ts';
import { entryAt, namePaths } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { stagedAgainst } from '../status.ts';
import { driftOf } from '../taken.ts';
import { clearLocksIfKilled, forgetMove, type Move, runRecorded } from './move-record.ts';
import { writeReceipt } from './receipts.ts';

/** `undone`: the branch did not move, and nothing is left half done. `stuck`: the record stays for another try. */
export type Settled = { kind: 'moved' | 'undone' } | { kind: 'stuck'; reason: string };

type FileState = 'old' | 'new' | 'partial' | 'edited';

const PATIENCE_MS = 60_000;
const POLL_MS = 25;

/** Brings a recorded move to an end, whatever became of the git that was making it. The branch lock must be held. */
export async function settleMove(repository: Repository, move: Move): Promise<Settled> {
  const running = move.git?.process;
  for (let waited = 0; running && isAlive(running); waited += POLL_MS) {
    if (waited >= PATIENCE_MS) return stuck(`git (pid ${running.pid}) is still busy with an earlier landing.`);
    await delay(POLL_MS);
  }
  clearLocksIfKilled(repository, move);
  const head = await readHead(repository);
  const undisturbed = obstacle(repository, head, move.branch) === undefined;
  if (await hasMoved(repository, move)) {
    return move.kind === 'state' && undisturbed ? refreshIndex(repository, move) : concludeMove(repository, move);
  }
  if (move.kind === 'files' && undisturbed && head.commit === move.from) return rollForward(repository, move);
  forgetMove(repository);
  return { kind: 'undone' };
}

export function concludeMove(repository: Repository, move: Move): Settled {
  for (const receipt of move.receipts) writeReceipt(repository, receipt);
  forgetMove(repository);
  return { kind: 'moved' };
}

/** The reflog still knows a commit that the person has since amended or dropped. */
async function hasMoved(repository: Repository, { to, branch }: Move): Promise<boolean> {
  if (await isAncestor(repository, to, branch)) return true;
  return (await tryGit(repository.top, ['rev-list', '--walk-reflogs', '-n200', branch, '--'])).stdout.includes(to);
}

/** Without this the person's next commit would take the state back. What they have staged stays staged. */
async function refreshIndex(repository: Repository, move: Move): Promise<Settled> {
  const staged = await stagedAgainst(repository, move.from);
  const paths = (await differences(repository, move.from, move.to))
    .map(({ path }) => path)
    .filter((path) => !staged.has(path));
  const complaint = paths.length > 0 && (await runRecorded(repository, move, ['reset', '-q', 'HEAD'], paths));
  return complaint ? stuck(`git could not update its index: ${complaint}`) : concludeMove(repository, move);
}

async function rollForward(repository: Repository, move: Move): Promise<Settled> {
  const [notOld, notNew] = [await stagedAgainst(repository, move.from), await stagedAgainst(repository, move.to)];
  const drift = await driftOf(repository, move.from, move.taken ?? []);
  const asTaken = (move.taken ?? [])
    .map(({ path }) => path)
    .filter((path) => !drift.changed.includes(path) && !drift.restaged.includes(path));
  const files: (Difference & { state: FileState })[] = [];
  for (const difference of await differences(repository, move.from, move.to)) {
    const restaged = notOld.has(difference.path) && notNew.has(difference.path);
    if (asTaken.includes(difference.path)) files.push({ ...difference, state: 'new' });
    else files.push({ ...difference, state: restaged ? 'edited' : await stateOf(repository, difference) });
  }
  // A git that refused in good order wrote no half file: one that looks so is the person's.
  const theirs = files.filter(({ state }) => state === 'edited' || (state === 'partial' && !move.interrupted));
  const begun = move.taken || files.some(({ state }) => state === 'new' || (state === 'partial' && move.interrupted));
  if (!begun || (theirs.length > 0 && !move.interrupted)) {
    forgetMove(repository);
    return { kind: 'undone' };
  }
  if (theirs.length > 0) {
    const names = namePaths(
      repository,
      theirs.map(({ path }) => path),
    );
    return stuck(`A landing was interrupted, and ${names} changed since. Move your version aside, and it will finish.`);
  }
  // git refuses to restore a path that is in neither the commit nor the index.
  const paths = files.filter(({ kind, path }) => kind !== 'deleted' || notNew.has(path)).map(({ path }) => path);
  const restore = ['restore', '--staged', '--worktree', `--source=${move.to}`];
  const complaint =
    (paths.length > 0 && (await runRecorded(repository, move, restore, paths))) ||
    (await runRecorded(repository, move, ['update-ref', '-m', 'taskbus: land', move.branch, move.to, move.from]));
  return complaint ? stuck(`git could not finish a landing: ${complaint}`) : concludeMove(repository, move);
}

async function stateOf(repository: Repository, difference: Difference): Promise<FileState> {
  if ([difference.mode, difference.before.mode].includes(SUBMODULE_MODE)) return 'old';
  const entry = entryAt(repository.top, difference.path);
  if (!entry || entry.isDirectory())
    return ({ added: 'old', deleted: 'new', modified: 'partial' } as const)[difference.kind];
  const file = join(repository.top, difference.path);
  const found = entry.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
  if (difference.kind !== 'added' && found.equals(await asCheckedOut(repository, difference.before))) return 'old';
  if (difference.kind === 'deleted') return 'edited';
  const wanted = await asCheckedOut(repository, difference);
  if (found.equals(wanted)) return 'new';
  return found.equals(wanted.subarray(0, found.length)) ? 'partial' : 'edited';
}

function asCheckedOut({ top }: Repository, { id, path }: TreeEntry): Promise<Buffer> {
  return gitBytes(top, ['cat-file', '--filters', `--path=${path}`, id]);
}

function stuck(reason: string): Settled {
  return { kind: 'stuck', reason };
}
