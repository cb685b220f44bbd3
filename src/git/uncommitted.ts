import { join } from 'node:path';
import { changedAt } from '../platform/files.ts';
import { LIVE_STATE } from '../store/layout.ts';
import { gitList } from './git.ts';

/** The uncommitted files besides the live state, with the time of each one's last change. None outside git. */
export async function uncommittedFiles(root: string): Promise<{ path: string; at: number }[]> {
  const besidesState = ['.', ...LIVE_STATE.map((path) => `:!${path}`)];
  const args = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', '--', ...besidesState];
  const paths = await gitList(root, args).catch(() => []);
  return paths.map((path) => ({ path, at: changedAt(join(root, path)) }));
}
