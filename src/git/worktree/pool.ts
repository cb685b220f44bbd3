import { existsSync, lstatSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SerialQueue } from '../../base/serial-queue.ts';
import { git } from '../git.ts';
import { readRecord } from '../records.ts';
import type { Repository } from '../repository.ts';
import { entriesOf, gitDirOf, makePoolFolder, sweepPools, worktreeOf } from './pool-folder.ts';
import { Worktree, type WorktreeRecord } from './worktree.ts';

/** The project's worktrees. Any of them may be deleted between uses: work is kept on refs. */
export class Pool {
  readonly #repository: Repository;
  readonly #owner: string;
  readonly #taken = new Set<Worktree>();
  // Concurrent `git worktree add` commands fail on each other's half-made entries.
  readonly #additions = new SerialQueue();
  #loaded: { folder: string; worktrees: Set<Worktree> } | undefined;

  /** The pool lasts as long as the folder `owner` does. */
  constructor(repository: Repository, owner = repository.root) {
    this.#repository = repository;
    this.#owner = owner;
  }

  /** Least recently used first. */
  all(): Worktree[] {
    const { worktrees } = this.#load();
    for (const worktree of worktrees) {
      if (!this.#taken.has(worktree) && !this.isIntact(worktree)) worktrees.delete(worktree);
    }
    return [...worktrees];
  }

  /** Takes a free worktree. It prefers the task's last one, then one that no task will return to. */
  async take(taskId?: string, role?: WorktreeRecord['role']): Promise<Worktree> {
    const free = this.all().filter((one) => one.record.role === role && !this.#taken.has(one) && !one.record.lease);
    const lastOf = (id: string | undefined) => free.find(({ record }) => record.lastTask === id);
    const chosen = lastOf(taskId) ?? lastOf(undefined) ?? free[0];
    if (!chosen) return this.#additions.take(() => this.#add(role));
    this.hold(chosen);
    return chosen;
  }

  async borrow<T>(role: WorktreeRecord['role'], use: (worktree: Worktree) => Promise<T>): Promise<T> {
    const worktree = await this.take(undefined, role);
    try {
      return await use(worktree);
    } finally {
      this.giveBack(worktree);
    }
  }

  hold(worktree: Worktree): void {
    this.#taken.add(worktree);
  }

  giveBack(worktree: Worktree): void {
    this.#taken.delete(worktree);
    const { worktrees } = this.#load();
    if (worktrees.delete(worktree)) worktrees.add(worktree);
  }

  /** Stops reserving worktrees for a task that has landed. */
  forget(taskId: string): void {
    for (const worktree of this.all().filter(({ record }) => record.lastTask === taskId)) {
      worktree.record.lastTask = undefined;
      if (!this.#taken.has(worktree)) worktree.record.lease = undefined;
      worktree.save();
    }
  }

  /** Removes the pools whose owner is gone, which may be this one. */
  sweep(): void {
    if (this.#loaded) sweepPools(this.#repository, this.#loaded.folder);
  }

  isIntact({ top, record: { gitDir } }: Worktree): boolean {
    const isFolder = lstatSync(top, { throwIfNoEntry: false })?.isDirectory() ?? false;
    const isListed = dirname(gitDir) === this.#listFolder() && worktreeOf(gitDir) === top;
    return isFolder && isListed && existsSync(join(gitDir, 'HEAD'));
  }

  #listFolder(): string {
    return join(this.#repository.commonDir, 'worktrees');
  }

  #load(): { folder: string; worktrees: Set<Worktree> } {
    if (this.#loaded) return this.#loaded;
    const folder = makePoolFolder(this.#repository, this.#owner);
    sweepPools(this.#repository, folder);
    const worktrees = entriesOf(folder).flatMap((file) => {
      const record = file.endsWith('.json') ? readRecord<WorktreeRecord>(file) : undefined;
      return record ? [new Worktree(this.#repository, file.replace(/\.json$/, ''), record)] : [];
    });
    this.#loaded = { folder, worktrees: new Set(worktrees) };
    return this.#loaded;
  }

  async #add(role: WorktreeRecord['role']): Promise<Worktree> {
    const folder = makePoolFolder(this.#repository, this.#owner);
    const used = new Set(this.all().map(({ top }) => top));
    let number = 1;
    while (used.has(join(folder, `taskbus-${number}`))) number++;
    const top = join(folder, `taskbus-${number}`);
    const stale = entriesOf(this.#listFolder()).filter((gitDir) => worktreeOf(gitDir) === top);
    for (const leftover of [`${top}.json`, top, ...stale]) rmSync(leftover, { recursive: true, force: true });

    await git(this.#repository.top, ['worktree', 'add', '-q', '--detach', '--no-checkout', top, 'HEAD']);
    const gitDir = realpathSync(gitDirOf(top) ?? '');
    // git copies the user's sparse patterns, and the checks must see the whole tree.
    rmSync(join(gitDir, 'info', 'sparse-checkout'), { force: true });
    const record = { gitDir, role, byProducts: [], brought: {}, strays: [] };
    const worktree = new Worktree(this.#repository, top, record);
    worktree.save();
    this.#load().worktrees.add(worktree);
    this.hold(worktree);
    return worktree;
  }
}
