import { copyFileSync, existsSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { AttemptChange } from '../../checks/access.ts';
import { writeDurably } from '../../platform/files.ts';
import { type GitOptions, git, gitList, nulSeparated } from '../git.ts';
import { isObjectId, OPEN_OPERATIONS } from '../head.ts';
import type { Work } from '../kept-work.ts';
import { filesAt, isWithin, unlandedState } from '../paths.ts';
import { writeRecord } from '../records.ts';
import type { Repository } from '../repository.ts';
import { readStatus } from '../status.ts';
import { gitDirOf, textOf } from './pool-folder.ts';

/** What a task's attempts found in the worktree when they started. */
export interface Lease extends Work {
  taskId: string;
  /** The tree of `base`. */
  baseTree: string;
  /** The ignored files and folders that were there already. */
  ignored: string[];
}

/** Paths, and a digest of the sizes and times of the files in them. */
export interface Stamped {
  paths: string[];
  stamp: string;
}

export interface SetupProducts {
  command: string;
  /** Identifies the files that decide what is installed. */
  key: string;
  /** Identifies the code that `setup` ran on. */
  code: string;
  installed: Stamped;
  /** What it made besides the dependencies. This is absent if it has never made anything else. */
  built?: Stamped;
  /** It installed a copy of the project itself, so the dependencies hold for that code alone. */
  copiesProject?: boolean;
}

/** The record is saved beside the worktree, so that it survives a restart of the coordinator. */
export interface WorktreeRecord {
  gitDir: string;
  /** A checking worktree is never lent to an attempt. */
  role?: 'checks';
  /** In a checking worktree: what `setup` last made there. */
  made?: SetupProducts;
  lastTask?: string;
  /** Identifies the command and the lock files that `setup` last passed with. */
  setupKey?: string;
  /** The untracked and ignored paths that existed after `setup` ran. */
  byProducts: string[];
  /** The files copied from the user's folder. Artifacts map to their digest, and other files to null. */
  brought: Record<string, string | null>;
  /** Ignored files that attempts made. They stay for the task's next attempt only. */
  strays: string[];
  lease?: Lease;
  closed?: { taskId: string; refused: AttemptChange['refused'] };
}

/** How the files differ from what was checked out. */
export interface WorktreeStatus {
  /** Tracked files that were changed or deleted. */
  edited: string[];
  untracked: string[];
  /** Ignored folders are listed whole, except that `.state/` is listed file by file. */
  ignored: string[];
}

/**
 * One worktree of the pool. An agent may do anything to its HEAD and its index, so taskbus reads neither: it compares
 * the files with an index of its own.
 */
export class Worktree {
  readonly repository: Repository;
  readonly top: string;
  /** The project's folder within it. */
  readonly folder: string;
  readonly record: WorktreeRecord;
  readonly #ownIndex: GitOptions;
  /** The tree in taskbus's own index, if this process put it there. */
  #indexed: string | undefined;

  constructor(repository: Repository, top: string, record: WorktreeRecord) {
    this.repository = repository;
    this.top = top;
    this.folder = resolve(top, repository.prefix);
    this.record = record;
    const GIT_INDEX_FILE = this.#gitFile('taskbus-index');
    this.#ownIndex = { env: { GIT_DIR: record.gitDir, GIT_WORK_TREE: top, GIT_INDEX_FILE } };
  }

  save(): void {
    writeRecord(`${this.top}.json`, this.record);
  }

  /** Makes the tracked files those of `tree`, staged on `head`. A file that is right already is not written. */
  async checkOut(head: string, tree: string): Promise<void> {
    this.#resetGitState();
    this.#indexed = undefined;
    await Promise.all([this.#readTree('-u', tree), this.detach(head)]);
    this.#indexed = tree;
    // The index's own time tells git which files could have changed unnoticed.
    const { atime, mtime } = statSync(this.#gitFile('taskbus-index'));
    copyFileSync(this.#gitFile('taskbus-index'), this.#gitFile('index'));
    utimesSync(this.#gitFile('index'), atime, mtime);
  }

  /** Detaches HEAD at `head`. If an agent switched to a branch, that branch does not move. */
  async detach(head: string): Promise<void> {
    const present = textOf(this.#gitFile('HEAD'));
    if (present === head) return;
    if (isObjectId(present)) writeDurably(this.#gitFile('HEAD'), `${head}\n`);
    else await git(this.top, ['update-ref', '--no-deref', 'HEAD', head], this.#ownIndex);
  }

  async status(): Promise<WorktreeStatus> {
    const found: WorktreeStatus = { edited: [], untracked: [], ignored: [] };
    const state = `${this.repository.prefix}.state`;
    const flags = ['--untracked-files=all', '--ignored=matching'];
    for (const { code, path } of await readStatus(this.top, flags, this.#ownIndex)) {
      const name = path.replace(/\/$/, '');
      if (code === '??') found.untracked.push(name);
      else if (code === '!!') found.ignored.push(...(isWithin(name, [state]) ? filesAt(this.top, name) : [name]));
      else if (code[1] !== ' ') found.edited.push(name);
    }
    return found;
  }

  /** Returns the checked-out tree, updated with the current content of `paths`. */
  async snapshot(paths: readonly string[]): Promise<string> {
    this.#clearLocks();
    this.#indexed = undefined;
    const input = nulSeparated(paths);
    await git(this.top, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      ...this.#ownIndex,
      input,
    });
    return git(this.top, ['write-tree'], this.#ownIndex);
  }

  /** Resets taskbus's index to `tree` without touching the files. */
  async compareWith(tree: string): Promise<void> {
    if (this.#indexed === tree) return;
    this.#clearLocks();
    await this.#readTree(tree);
    this.#indexed = tree;
  }

  async tracked(): Promise<{ id: string; path: string }[]> {
    const lines = await gitList(this.top, ['ls-files', '-z', '--format=%(objectname) %(path)'], this.#ownIndex);
    return lines.map((line) => ({ id: line.slice(0, line.indexOf(' ')), path: line.slice(line.indexOf(' ') + 1) }));
  }

  /** Whether taskbus or `setup` put this new file here, in which case it is not part of any change. */
  isProvided(path: string): boolean {
    const { byProducts, brought } = this.record;
    return Object.hasOwn(brought, path) || isWithin(path, [...byProducts, ...unlandedState(this.repository)]);
  }

  /** The index is only a cache, so one that a power cut corrupted is deleted and rebuilt. */
  async #readTree(...args: string[]): Promise<void> {
    const read = () => git(this.top, ['read-tree', '--reset', ...args], this.#ownIndex);
    await read().catch(() => {
      rmSync(this.#gitFile('taskbus-index'), { force: true });
      return read();
    });
  }

  #gitFile(name: string): string {
    return join(this.record.gitDir, name);
  }

  #clearLocks(): void {
    rmSync(this.#gitFile('taskbus-index.lock'), { force: true });
  }

  /** Removes the locks and unfinished operations that an agent's git commands, or a kill, may have left. */
  #resetGitState(): void {
    this.#clearLocks();
    for (const name of ['index.lock', 'HEAD.lock', ...Object.keys(OPEN_OPERATIONS)]) {
      if (existsSync(this.#gitFile(name))) rmSync(this.#gitFile(name), { recursive: true, force: true });
    }
    if (gitDirOf(this.top) === this.record.gitDir) return;
    rmSync(join(this.top, '.git'), { recursive: true, force: true });
    writeFileSync(join(this.top, '.git'), `gitdir: ${this.record.gitDir}\n`);
  }
}
