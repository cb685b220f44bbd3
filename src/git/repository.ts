import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { refusal } from '../base/problem.ts';
import { git, tryGit } from './git.ts';

export interface Repository {
  /** The project's folder. */
  root: string;
  /** The top of the user's working tree. Paths in this folder's modules are relative to it, as git's own are. */
  top: string;
  /** From `top` to `root`: empty, or ending in a slash. */
  prefix: string;
  /** Holds HEAD and the index of the user's working tree. */
  gitDir: string;
  /** Holds the objects and the refs. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

/** The first version whose `merge-tree` merges without a working tree. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** Undefined outside git, without git, before the first commit, and in a folder that the repository ignores. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  const question = ['--show-toplevel', '--show-prefix', '--absolute-git-dir', '--git-common-dir', '--verify', 'HEAD'];
  const answer = await tryGit(folder, ['rev-parse', ...question]).catch(() => undefined);
  if (answer?.exitCode !== 0) return undefined;
  const [top = '', prefix = '', gitDir = '', commonDir = ''] = answer.stdout.toString().split('\n');
  if (prefix && (await tryGit(top, ['check-ignore', '-q', `./${prefix.slice(0, -1)}`])).exitCode === 0)
    return undefined;
  const root = realpathSync(folder);
  return {
    root,
    top: resolve(top),
    prefix,
    gitDir: resolve(gitDir),
    commonDir: realpathSync(resolve(root, commonDir)),
  };
}

export async function requireRecentGit({ top }: Repository): Promise<void> {
  const version = await git(top, ['version']);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return;
  throw refusal(
    `Landing needs git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later, and this is ${version}.`,
    'Upgrade git, or run with --in-place.',
  );
}

export async function requireIdentity({ top }: Repository): Promise<void> {
  const answers = await Promise.all(['AUTHOR', 'COMMITTER'].map((role) => tryGit(top, ['var', `GIT_${role}_IDENT`])));
  if (answers.every(({ exitCode }) => exitCode === 0)) return;
  throw refusal(
    'git does not know who you are, so nothing could be committed.',
    'Run git config user.name "Your Name" and git config user.email you@example.com, or run with --in-place.',
  );
}

/** Starts a branch at the current commit. Uncommitted work stays as it is. */
export async function switchToNewBranch({ top }: Repository, name: string): Promise<void> {
  const ref = `refs/heads/${name}`;
  if (/^(-|HEAD$|@$)/.test(name) || (await tryGit(top, ['check-ref-format', ref])).exitCode !== 0) {
    throw refusal(`"${name}" is not a name that git allows for a branch.`, 'Try one such as taskbus/login.');
  }
  if ((await git(top, ['branch', '--show-current'])) === name) return;
  if ((await tryGit(top, ['show-ref', '--verify', '-q', ref])).exitCode === 0) {
    throw refusal(`The branch ${name} already exists.`, `Run git switch ${name} first, or choose another name.`);
  }
  const { exitCode, stderr } = await tryGit(top, ['switch', '-q', '-c', name]);
  if (exitCode !== 0) throw refusal(`Could not switch to a new branch ${name}: ${stderr.trim()}`);
}

const known = new WeakMap<Repository, { changedAt: number | undefined; values: Map<string, string> }>();

/** Reads a value of the user's git config. Values are cached until the repository's config file changes. */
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
