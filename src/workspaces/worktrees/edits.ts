import { join, posix } from 'node:path';
import { type Access, outOfBounds, outputPaths } from '../../checks/access.ts';
import { gitList } from '../../git/git.ts';
import type { Work } from '../../git/kept-work.ts';
import {
  artifactFolders,
  entryAt,
  inProject,
  inRepository,
  isMisnamed,
  isWithin,
  unlandedState,
} from '../../git/paths.ts';
import type { Repository } from '../../git/repository.ts';
import { digestAt, isAsCopied } from '../../git/worktree/copy-untracked.ts';
import { installedFolderOf, isLockFile } from '../../git/worktree/setup.ts';
import type { Lease, Worktree } from '../../git/worktree/worktree.ts';

export interface Fault {
  path: string;
  why: string;
}

export interface Edits {
  allowed: string[];
  faults: Fault[];
  /** Those of `allowed` that git ignores. */
  artifacts: Work['ignoredArtifacts'];
  /** Other ignored files that the attempt made, but for packages that it installed. */
  strays: string[];
}

const NOT_UTF8 = 'has a name that is not UTF-8, so it cannot land';
export const IN_A_SUBMODULE = 'is a submodule, whose changes cannot land with this repository';

/** Sorts what an attempt did to the files. The live state, and what taskbus or `setup` put there, do not count. */
export async function sortEdits(
  worktree: Worktree,
  lease: Pick<Lease, 'conflicts' | 'ignored'>,
  access: Access,
): Promise<Edits> {
  const { repository, record, top } = worktree;
  const survey = await worktree.survey();
  const isNews = (path: string): boolean => {
    const digest = Object.hasOwn(record.brought, path) && record.brought[path];
    return digest ? digest !== digestAt(top, path) : !worktree.isFurniture(path);
  };
  const named = inRepository(
    repository,
    access.outputs
      .flatMap((output) => outputPaths(worktree.folder, output))
      .filter((path) => path.startsWith('.state/')),
  );
  const isArtifact = (path: string) => isWithin(path, [...artifactFolders(repository), ...named]);
  const artifacts = survey.ignored.filter((path) => isArtifact(path) && entryAt(top, path)?.isFile() && isNews(path));
  const untracked = (await Promise.all(survey.untracked.filter(isNews).map((path) => filesOf(top, path)))).flat();
  const added = new Set([...untracked.filter((path) => !isByProduct(path)), ...artifacts]);
  const edited = survey.edited.filter(
    (path) => !isWithin(path, unlandedState(repository)) && !isAsCopied(worktree, path),
  );

  const submodules = edited.filter((path) => entryAt(top, `${path}/.git`));
  // Whatever the task's bounds, it has to resolve the conflicts that it was handed.
  const judged = [...edited, ...added].filter((path) => !lease.conflicts.includes(path) && !submodules.includes(path));
  const faults = [
    ...submodules.map((path) => ({ path, why: IN_A_SUBMODULE })),
    ...faultsOf(repository, judged, access),
    ...judged.filter((path) => isMisnamed(top, path)).map((path) => ({ path, why: NOT_UTF8 })),
  ];
  const refused = new Set(faults.map(({ path }) => path));
  const wasThere = new Set(lease.ignored);
  return {
    allowed: [...edited, ...added].filter((path) => !refused.has(path)),
    faults: faults.filter(({ path }) => !(access.dropStrays && added.has(path))),
    artifacts: Object.fromEntries(
      artifacts.filter((path) => !refused.has(path)).map((path) => [path, record.brought[path] ?? null]),
    ),
    strays: survey.ignored.filter((path) => !wasThere.has(path) && !installedFolderOf(path)),
  };
}

/** Notes what the worktree's next user must not lean on. */
export function noteTraces({ record }: Worktree, { allowed, faults, strays }: Edits): void {
  record.strays = [...new Set([...record.strays, ...strays])];
  // What is installed may have changed along with it, and the next task may have the old one.
  if ([...allowed, ...faults.map(({ path }) => path)].some(isLockFile)) record.setupKey = undefined;
}

/** `outOfBounds`, for paths relative to the repository. */
export function faultsOf(repository: Repository, paths: readonly string[], access: Access): Fault[] {
  const judgedAs = (path: string): string => {
    const relative = inProject(repository, path);
    // A package of a monorepo shares the lock file above it.
    return /^(\.\.\/)+[^/]+$/.test(relative) && isLockFile(path) ? posix.basename(path) : relative;
  };
  const reasons = new Map(outOfBounds(paths.map(judgedAs), access).map(({ path, why }) => [path, why]));
  return paths.flatMap((path) => {
    const why = reasons.get(judgedAs(path));
    return why === undefined ? [] : [{ path, why }];
  });
}

/** Running the tests leaves these, and a project that forgot to ignore them does not want them committed. */
export function isByProduct(path: string): boolean {
  return /(^|\/)__pycache__\//.test(path);
}

/** A generator may run `git init` in the folder that it makes. git would commit that as a submodule that is nowhere. */
async function filesOf(top: string, path: string): Promise<string[]> {
  if (!entryAt(top, path)?.isDirectory()) return [path];
  const files = await gitList(join(top, path), ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  return files.map((file) => `${path}/${file}`).filter((file) => entryAt(top, file)?.isDirectory() === false);
}
