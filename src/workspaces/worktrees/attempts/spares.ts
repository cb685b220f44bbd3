import { prepareForWork } from '../../../git/worktree/prepare-worktree.ts';
import type { Worktree } from '../../../git/worktree/worktree.ts';
import type { Context } from '../context.ts';

/** Each costs a `setup` and its disk, and few plans begin with more tasks. */
const MOST_SPARES = 3;

/** Worktrees that are set up while a plan is made and read, so that its first tasks start at once. */
export class Spares {
  readonly #context: Context;
  /** The pool counts these as taken. One that could not be set up is undefined. */
  readonly #spares: Promise<Worktree | undefined>[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  /** It waits for `tried`, since a `setup` that is broken need fail only once, and one that works may be copied. */
  async prepare(jobs: number, tried: Promise<void>): Promise<void> {
    if (!this.#context.config.setup?.trim()) return;
    while (this.#spares.length < Math.min(jobs, MOST_SPARES))
      this.#spares.push(tried.then(() => this.#prepareOne()).catch(() => undefined));
    await Promise.all(this.#spares);
  }

  /** A task that has had a worktree goes back there, for its caches. */
  async take(taskId: string): Promise<Worktree | undefined> {
    const hasOwn = this.#context.pool.all().some(({ record }) => record.lastTask === taskId);
    return hasOwn ? undefined : this.#spares.shift();
  }

  async #prepareOne(): Promise<Worktree> {
    const { pool, branch, config, disposed } = this.#context;
    disposed.throwIfAborted();
    const worktree = await pool.take();
    try {
      const { tip } = await branch.read();
      await prepareForWork(worktree, { base: tip.commit, tree: tip.tree }, tip.tree, config, disposed, pool.all());
      return worktree;
    } catch (error) {
      pool.giveBack(worktree);
      throw error;
    }
  }
}
