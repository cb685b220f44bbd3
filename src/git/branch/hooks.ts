import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, posix, resolve } from 'node:path';
import { runShell } from '../../platform/shell.ts';
import { shellVariable } from '../../platform/system.ts';
import { differences } from '../changes.ts';
import { git, literal } from '../git.ts';
import { isWithin, unlandedState } from '../paths.ts';
import { type Repository, readSetting } from '../repository.ts';
import { editTree } from '../trees.ts';
import { copyIn, untrackedFiles } from '../worktree/copy-untracked.ts';
import type { Worktree } from '../worktree/worktree.ts';

export interface Hooks {
  /** `core.hooksPath` or the repository's own folder. If relative, it is a folder in each working tree. */
  folder: string;
  names: Hook[];
}

export type HookOutcome = { tree: string; message: string } | { reason: string; details: string };

type Hook = keyof typeof ARGUMENTS;

const ARGUMENTS = {
  'pre-commit': '',
  'prepare-commit-msg': '"$TASKBUS_MESSAGE" message',
  'commit-msg': '"$TASKBUS_MESSAGE"',
};

/** Finds the hooks that `git commit` would run before it commits in the user's folder. */
export async function findHooks(repository: Repository): Promise<Hooks | undefined> {
  const { top, commonDir } = repository;
  const configured = posix.normalize(
    (await readSetting(repository, 'core.hooksPath', 'path')) || join(commonDir, 'hooks'),
  );
  const folder = configured.startsWith('../') ? resolve(top, configured) : configured;
  const names = (Object.keys(ARGUMENTS) as Hook[]).filter((name) => isExecutable(resolve(top, folder, name)));
  return names.length > 0 ? { folder, names } : undefined;
}

/** Runs the hooks on a worktree that has `tree` staged. They may refuse the commit, or change its files or message. */
export async function runHooks(
  worktree: Worktree,
  { folder, names }: Hooks,
  commit: { tree: string; message: string },
  limits: { timeoutSeconds: number; signal: AbortSignal },
): Promise<HookOutcome> {
  const { repository, record, top } = worktree;
  // Copy untracked hooks in: Husky keeps its scripts in an ignored folder, and git silently skips a missing hook.
  const copied = isAbsolute(folder) ? [] : await untrackedFiles(repository, [literal(folder)]);
  for (const path of copied) copyIn(worktree, path);
  const messageFile = join(record.gitDir, 'COMMIT_EDITMSG');
  writeFileSync(messageFile, commit.message);
  const env = {
    GIT_EDITOR: ':',
    GIT_INDEX_FILE: join(record.gitDir, 'index'),
    TASKBUS_HOOKS: folder,
    TASKBUS_MESSAGE: messageFile,
  };
  for (const name of names) {
    const line = `git -c "core.hooksPath=$TASKBUS_HOOKS" hook run --ignore-missing ${name} -- ${ARGUMENTS[name]}`;
    const command = line.replace(/\$(TASKBUS_\w+)/g, (_, variable: string) => shellVariable(variable));
    const { exitCode, timedOut, output } = await runShell(command, { cwd: top, env, ...limits });
    if (exitCode === 0) continue;
    const ending = timedOut ? `timed out after ${limits.timeoutSeconds} s` : 'refused the commit';
    const message = name === 'pre-commit' ? '' : `\n\nThe message was:\n${commit.message}`;
    return { reason: `The repository's ${name} hook ${ending}.`, details: `${output}${message}`.trim() };
  }

  const staged = await git(top, ['write-tree']);
  const stagedByMistake = (await differences(repository, commit.tree, staged)).filter(({ path, kind }) =>
    kind === 'added' ? worktree.isProvided(path) || copied.includes(path) : isWithin(path, unlandedState(repository)),
  );
  const tree = await editTree(
    repository,
    staged,
    stagedByMistake.map(({ before }) => before),
  );
  return { tree, message: readFileSync(messageFile, 'utf8') };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
