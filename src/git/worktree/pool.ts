import { join } from 'node:path';
import type { Config } from '../../core/catalog/catalog.ts';
import { changedAt, makeFolder } from '../../platform/files.ts';
import type { Repository } from '../repository.ts';
import { filtersId } from './filters.ts';
import { openPoolFolder, poolsFolder, recordsIn, scratchPoolFolder, sweepPools } from './pool-folder.ts';
import { findSiblings, linkSiblings, nestFor } from './siblings.ts';
import { Worktree, type WorktreeRecord } from './worktree.ts';

const CLAIM_KEPT_MS = 7 * 24 * 3600 * 1000;

export interface PoolOptions {
  config: Pick<Config, 'copy' | 'setup' | 'checks' | 'worktree_folder'>;
  /** The pool lasts only as long as this folder, and is apart from the one that runs use. */
  owner?: string;
}

/** The project's worktrees. Any of them may be deleted between uses: work is kept on refs. */
export class Pool {
  readonly #repository: Repository;
  readonly #options: PoolOptions;
  readonly #taken = new Set<Worktree>();
  #siblings: Promise<string[]> | undefined;
  #loaded: Set<Worktree> | undefined;

  constructor(repository: Repository, options: PoolOptions) {
    this.#repository = repository;
    this.#options = options;
  }

  /** Least recently used first. */
  all(): Worktree[] {
    const worktrees = this.#load();
    for (const worktree of worktrees) {
      if (!this.#taken.has(worktree) && !worktree.exists()) worktrees.delete(worktree);
    }
    return [...worktrees];
  }

  /**
   * Takes a free worktree. It prefers one that `setup` built for this code, then the task's last one, then one that no
   * task will return to.
   */
  async take(taskId?: string, role?: WorktreeRecord['role'], code?: string): Promise<Worktree> {
    this.#siblings ??= findSiblings(this.#repository, this.#options.config);
    const [siblings, filters] = await Promise.all([this.#siblings, filtersId(this.#repository)]);
    const nest = nestFor(this.#repository, siblings);
    const idle = this.all().filter((one) => !this.#taken.has(one) && !one.record.lease);
    const outdated = idle.filter(
      ({ record }) => record.gitDir !== undefined || record.nest !== nest || record.filters !== filters,
    );
    for (const worktree of outdated) if (!mayBeOpen(worktree)) worktree.remove();
    const free = idle.filter((one) => one.record.role === role && !outdated.includes(one));
    const lastOf = (id: string | undefined) => free.find(({ record }) => record.lastTask === id);
    const spare = free.find((one) => !mayBeOpen(one));
    const built = code === undefined ? undefined : free.find(({ record }) => record.made?.code === code);
    const chosen = built ?? lastOf(taskId) ?? lastOf(undefined) ?? spare ?? this.#add({ role, nest, filters });
    linkSiblings(this.#repository, chosen.top, siblings);
    this.hold(chosen);
    return chosen;
  }

  async borrow<T>(role: WorktreeRecord['role'], use: (worktree: Worktree) => Promise<T>, code?: string): Promise<T> {
    const worktree = await this.take(undefined, role, code);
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
    const worktrees = this.#load();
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
    sweepPools(this.#pools());
  }

  #pools(): string {
    return poolsFolder(this.#repository, this.#options.config.worktree_folder);
  }

  #folder(): string {
    const { owner } = this.#options;
    return owner ? scratchPoolFolder(this.#pools(), owner) : openPoolFolder(this.#repository, this.#pools());
  }

  #load(): Set<Worktree> {
    if (this.#loaded) return this.#loaded;
    const records = recordsIn(this.#folder());
    this.sweep();
    this.#loaded = new Set(records.map(([home, record]) => new Worktree(this.#repository, home, record)));
    return this.#loaded;
  }

  #add(kind: Pick<WorktreeRecord, 'role' | 'nest' | 'filters'>): Worktree {
    const folder = this.#folder();
    const used = new Set(this.all().map(({ home }) => home));
    let number = 1;
    while (used.has(join(folder, `taskbus-${number}`))) number++;
    const record = { ...kind, byProducts: [], brought: {}, strays: [] };
    const worktree = new Worktree(this.#repository, join(folder, `taskbus-${number}`), record);
    worktree.remove();
    makeFolder(worktree.top);
    worktree.save();
    this.#load().add(worktree);
    return worktree;
  }
}

/** The holder of an unfinished task's claim may still have its worktree open in an editor. */
function mayBeOpen({ record, home }: Worktree): boolean {
  return record.role === 'claims' && Date.now() - changedAt(`${home}.json`) < CLAIM_KEPT_MS;
}
