import { statSync } from 'node:fs';
import { join } from 'node:path';
import { git } from './git.ts';
import type { Repository } from './repository.ts';

const known = new WeakMap<Repository, { changedAt: number | undefined; values: Map<string, string> }>();

/** A value of the person's git config. It is read again when the repository's own config file changes. */
export async function readSetting(repository: Repository, key: string, type: 'bool' | 'path'): Promise<string> {
  const changedAt = statSync(join(repository.commonDir, 'config'), { throwIfNoEntry: false })?.ctimeMs;
  const earlier = known.get(repository);
  const values = earlier && earlier.changedAt === changedAt ? earlier.values : new Map<string, string>();
  known.set(repository, { changedAt, values });
  const question = ['config', `--type=${type}`, '--default=', key];
  const value = values.get(key) ?? (await git(repository.top, question, { hooks: true }));
  values.set(key, value);
  return value;
}
