import { LIVE_STATE } from '../../store/layout.ts';
import { git, gitList, literal, nulSeparated } from '../git.ts';
import type { RunBranch } from '../head.ts';
import { inRepository } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { branchCommit, buildTree } from '../trees.ts';
import { moveBranch, recoverBranch } from './move-branch.ts';

const TRIES = 3;
/** What a writer leaves beside a file for a moment, before it renames that into place. */
const BEING_WRITTEN = /\.tmp$/;

/** Commits the live state alone, with no hooks and past the person's index. Says why, if it could not. */
export async function commitLiveState(
  repository: Repository,
  branch: RunBranch,
  message: string,
): Promise<string | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const stuck = await recoverBranch(repository);
    const { tip, obstacle } = await branch.read();
    const tree = await treeWithLiveState(repository, tip.tree);
    if (tree === tip.tree) return undefined;
    if (stuck || obstacle || !tip.branch) return stuck ?? obstacle;
    const to = await branchCommit(repository, { base: tip.commit, tree }, message);
    const move = await moveBranch(repository, {
      kind: 'state',
      branch: tip.branch,
      from: tip.commit,
      to,
      receipts: [],
    });
    if (move.kind !== 'stale') return move.kind === 'held' ? move.reason : undefined;
  }
  return 'The branch kept moving.';
}

function treeWithLiveState(repository: Repository, tree: string): Promise<string> {
  const state = inRepository(repository, LIVE_STATE).map(literal);
  const ignoreFile = literal(`${repository.prefix}.state/.gitignore`);
  return buildTree(repository, tree, async (index) => {
    const list = (...args: string[]) => gitList(repository.top, ['ls-files', '-z', ...args], index);
    const tracked = await list('--cached', '--', ...state);
    const added = await list('--others', '--exclude-standard', '--', ...state, ignoreFile);
    const input = nulSeparated([...tracked, ...added.filter((path) => !BEING_WRITTEN.test(path))]);
    await git(repository.top, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...index, input });
  });
}
