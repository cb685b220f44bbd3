import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../base/digest.ts';
import { globMatcher } from '../../base/globs.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { textOf } from '../../platform/files.ts';
import { entryAt, inProject, isMisnamed, isWithin, parentsOf, removeMisnamed } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { codeId, type Patch } from '../trees.ts';
import { namedByCopy } from './copy-untracked.ts';
import { initSubmodules, reset } from './prepare-worktree.ts';
import { installKey, isLockFile, runSetup } from './setup.ts';
import type { SetupProducts, Stamped, Worktree } from './worktree.ts';

const DEPENDENCIES =
  /(^|\/)(node_modules|vendor|deps|Pods|bower_components|__pypackages__|\.(venv|bundle|pixi|yarn|husky\/_|pnp\.[^/]+)|[^/]*\.egg-info)$/;
/** Tools keep these among the dependencies, though they come from the project's own code. */
const CACHE = /(^|\/)node_modules\/\.(cache|tmp|vite[^/]*)$/;

/**
 * Makes a checking worktree what a fresh clone would be after `setup`. Only the caches under `keep` survive, and what
 * `setup` made if nothing has touched it since. Throws a SetupFailure if a step fails.
 */
export async function prepareCleanRoom(
  worktree: Worktree,
  patch: Patch,
  config: Config,
  signal: AbortSignal,
  timed = (work: () => Promise<void>) => work(),
): Promise<void> {
  const { record, repository } = worktree;
  const files = new RoomFiles(worktree, config);
  const before = JSON.stringify(record);
  const command = config.setup?.trim();
  const ignored = await reset(worktree, patch, config);
  await initSubmodules(worktree);
  const [key, code] = command ? await Promise.all([installKey(worktree, command), codeId(repository, patch.tree)]) : [];

  const made = record.made?.command === command ? record.made : undefined;
  const isSameCode = made?.code === code;
  const isInstalled = made && made.key === key && (isSameCode || !made.copiesProject) && files.isIntact(made.installed);
  const isBuilt = isInstalled && (!made.built || (isSameCode && files.isIntact(made.built)));
  const spared = isInstalled ? [...made.installed.paths, ...((isBuilt && made.built?.paths) || [])] : [];
  files.sweep([...ignored, ...record.byProducts], spared);
  record.byProducts = spared;

  if (command && key && code && !isBuilt) {
    // A kill in the middle of `setup` must not leave a record that vouches for its half-made files.
    record.made = made && { ...made, key: '' };
    worktree.save();
    const found = new Set(await files.listMade());
    await timed(() => runSetup(worktree, command, config, signal));
    const paths = (await files.listMade()).filter((path) => !found.has(path) || spared.includes(path));
    record.made = { command, key, code, ...files.describe(paths, made?.built !== undefined) };
    record.byProducts = paths;
    // Edits that `setup` made to tracked files are no part of the tree.
    await reset(worktree, patch, config);
  }
  if (JSON.stringify(record) !== before) worktree.save();
}

/** Identifies what a checking worktree gets besides its tree. None of it need be committed, so no tree's id covers it. */
export async function cleanRoomId(repository: Repository, { setup, copy, keep }: Config): Promise<string> {
  const copied = (await namedByCopy(repository, copy)).map((path) => {
    const entry = statSync(join(repository.top, path), { throwIfNoEntry: false });
    return [path, entry?.size, entry?.mtimeMs];
  });
  return digestOf([setup?.trim(), keep, copied]);
}

/** The files in a checking worktree that git does not track. */
class RoomFiles {
  readonly #worktree: Worktree;
  readonly #isKept: (path: string) => boolean;

  constructor(worktree: Worktree, { keep }: Config) {
    const matches = globMatcher(keep);
    this.#worktree = worktree;
    this.#isKept = (path) => matches(inProject(worktree.repository, path));
  }

  /** Lists each folder of dependencies whole, wherever it lies, and leaves out the copied files. */
  async listMade(): Promise<string[]> {
    const { untracked, ignored } = await this.#worktree.status();
    const own = [...untracked, ...ignored].filter((path) => !Object.hasOwn(this.#worktree.record.brought, path));
    const tracked = new Set((await this.#worktree.tracked()).flatMap(({ path }) => parentsOf(path)));
    const folderOf = (path: string) => parentsOf(path).find((one) => !tracked.has(one) && this.#isInstalled(one));
    return [...new Set(own.map((path) => folderOf(path) ?? path))].filter((path) => !isBytecode(path));
  }

  describe(
    paths: readonly string[],
    builtBefore: boolean,
  ): Pick<SetupProducts, 'installed' | 'built' | 'copiesProject'> {
    const installed = paths.filter((path) => this.#isInstalled(path));
    const built = paths.filter((path) => !installed.includes(path));
    let copiesProject = false;
    const stamp = this.#stamp(installed, (file) => {
      copiesProject ||= file.endsWith('.dist-info/direct_url.json') && isCopyOfFolder(textOf(file));
    });
    return {
      installed: { paths: installed, stamp },
      // A kept cache is not made anew, so a later `setup` may seem to build nothing.
      ...((built.length > 0 || builtBefore) && { built: { paths: built, stamp: this.#stamp(built) } }),
      copiesProject,
    };
  }

  isIntact({ paths, stamp }: Stamped): boolean {
    return this.#stamp(paths) === stamp;
  }

  /** Removes `paths`, except for what is spared, kept or copied within them. */
  sweep(paths: readonly string[], spared: readonly string[]): void {
    const { top, record } = this.#worktree;
    const isSpared = new Set([...spared, ...Object.keys(record.brought)]);
    const remove = (path: string): boolean => {
      if (isMisnamed(top, path)) removeMisnamed(top, path);
      const entry = lstatSync(join(top, path), { throwIfNoEntry: false });
      if (!entry) return true;
      if (isSpared.has(path) || this.#isKept(path)) return false;
      const inside = entry.isDirectory() ? readdirSync(join(top, path)).map((name) => remove(`${path}/${name}`)) : [];
      if (inside.includes(false)) return false;
      rmSync(join(top, path), { recursive: true, force: true });
      return true;
    };
    for (const path of paths) if (entryAt(top, path) && !isWithin(path, spared)) remove(path);
    for (const folder of spared.filter((path) => path.endsWith('node_modules') && entryAt(top, path)?.isDirectory()))
      for (const name of readdirSync(join(top, folder)))
        if (CACHE.test(`${folder}/${name}`)) remove(`${folder}/${name}`);
  }

  #isInstalled(path: string): boolean {
    return DEPENDENCIES.test(path) || isLockFile(path) || existsSync(join(this.#worktree.top, path, 'pyvenv.cfg'));
  }

  #stamp(paths: readonly string[], onFile?: (file: string) => void): string {
    const hash = createHash('sha256');
    const add = (path: string): void => {
      const file = join(this.#worktree.top, path);
      const entry = lstatSync(file, { throwIfNoEntry: false });
      if (entry?.isDirectory()) {
        if (isBytecode(path) || CACHE.test(path) || this.#isKept(path)) return;
        for (const name of readdirSync(file).sort()) add(`${path}/${name}`);
      } else {
        hash.update(`${path}\0${entry?.size}\0${entry?.mtimeMs}\0`);
        onFile?.(file.replaceAll('\\', '/'));
      }
    };
    for (const path of paths) add(path);
    return hash.digest('hex');
  }
}

function isBytecode(path: string): boolean {
  return /(^|\/)__pycache__(\/|$)/.test(path);
}

/** pip records where a package came from. A local folder that is not editable was copied. */
function isCopyOfFolder(origin = ''): boolean {
  return origin.includes('"dir_info"') && !/"editable":\s*true/.test(origin);
}
