import { existingFolder, findProject, type Layout, layoutOf } from '../store/layout.ts';
import { pooledWorktreeOf } from '../store/pooled-worktrees.ts';

/** The project that `folder` lies in. From a task's worktree that is the user's folder, which has the live state. */
export function findLiveProject(folder: string): Layout {
  const root = pooledWorktreeOf(existingFolder(folder))?.root;
  return root === undefined ? findProject(folder) : layoutOf(root);
}
