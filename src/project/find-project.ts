import { dirname } from 'node:path';
import { projectOfWorktree } from '../git/worktree/pool-folder.ts';
import { existingFolder, findProject, type Layout, layoutOf } from '../store/layout.ts';

/** The project that `folder` lies in. From a task's worktree that is the user's folder, which has the live state. */
export function findLiveProject(folder: string): Layout {
  for (let at = existingFolder(folder); dirname(at) !== at; at = dirname(at)) {
    const root = projectOfWorktree(at);
    if (root !== undefined) return layoutOf(root);
  }
  return findProject(folder);
}
