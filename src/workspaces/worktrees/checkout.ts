import type { CheckTarget } from '../../checks/target.ts';
import type { Task } from '../../generated/formats.ts';
import { differences } from '../../git/changes.ts';
import type { Tip } from '../../git/head.ts';
import type { Work } from '../../git/kept-work.ts';
import { inProject, isWithin, unlandedState } from '../../git/paths.ts';
import { codeId } from '../../git/trees.ts';
import { writeIgnoredArtifacts } from '../../git/worktree/artifacts.ts';
import { prepareWorktree, removeStrays, reset } from '../../git/worktree/prepare-worktree.ts';
import type { Worktree } from '../../git/worktree/worktree.ts';
import type { Context } from './context.ts';
import { violationsOf } from './edits.ts';

/** A tree to run commands on. */
export interface Subject {
  tip: Tip;
  tree: string;
  signal: AbortSignal;
  /** The task whose worktree is preferred, and whose bounds apply to a `fix` command. */
  task?: Task;
  /** The git-ignored artifacts of this work are written beside the tree. */
  works?: readonly Work[];
}

/**
 * Calls `use` with a worktree that holds the subject, and with the ignored files of the task's attempts that were
 * removed from it. Throws a SetupFailure if the worktree cannot be prepared.
 */
export function withCheckout<T>(
  context: Context,
  subject: Subject,
  use: (checkout: Checkout, strays: string[]) => Promise<T>,
): Promise<T> {
  return context.pool.borrow(subject.task?.taskId, async (worktree) => {
    const isOwn = worktree.record.lastTask === subject.task?.taskId;
    const strays = removeStrays(worktree);
    await prepareWorktree(worktree, { base: subject.tip.commit, tree: subject.tree }, context.config, subject.signal);
    for (const work of subject.works ?? []) await writeIgnoredArtifacts(worktree, work);
    return use(new Checkout(context, worktree, subject), isOwn ? strays : []);
  });
}

export function withTipCheckout<T>(
  context: Context,
  tip: Tip,
  signal: AbortSignal,
  use: (target: CheckTarget) => Promise<T>,
): Promise<T> {
  return withCheckout(context, { tip, tree: tip.tree, signal }, async (checkout) => use(await checkout.forChecks()));
}

export class Checkout {
  readonly worktree: Worktree;
  /** The subject's tree, with what `fix` commands have done to it. */
  tree: string;
  readonly #context: Context;
  readonly #subject: Subject;
  #changed: string[] = [];
  /**
   * Which edits count as the fix's, after a checkpoint. Once the fix has run, a new file probably comes from a check.
   */
  #watching: 'new files too' | 'tracked files' | undefined;

  constructor(context: Context, worktree: Worktree, subject: Subject) {
    this.#context = context;
    this.worktree = worktree;
    this.#subject = subject;
    this.tree = subject.tree;
  }

  async forChecks(): Promise<CheckTarget> {
    const { repository } = this.#context;
    const { tip, signal } = this.#subject;
    const [change, baseId] = await Promise.all([
      differences(repository, tip.tree, this.tree),
      codeId(repository, tip.tree),
    ]);
    this.#changed = change.map(({ path }) => path);
    return {
      folder: this.worktree.folder,
      signal,
      changed: this.#changed.map((path) => inProject(repository, path)),
      base: { commit: tip.commit, codeId: baseId, visit: (use) => withTipCheckout(this.#context, tip, signal, use) },
      codeId: async () => {
        if (this.#watching) await this.#absorbFix();
        return codeId(repository, this.tree);
      },
      checkpoint: async () => {
        const saved = this.tree;
        await this.restore();
        this.#watching = 'new files too';
        return { rollBack: () => this.restore(saved) };
      },
    };
  }

  /** Undoes what commands have done to the files. */
  async restore(tree = this.tree): Promise<void> {
    this.#watching = undefined;
    await this.#resetTo(tree);
  }

  /**
   * Adds the fix's edits to the tree and reverts those outside the task's bounds, so the check sees what would land.
   */
  async #absorbFix(): Promise<void> {
    const { repository } = this.#context;
    const { edited, untracked } = await this.worktree.status();
    const added = this.#watching === 'new files too' ? untracked.filter((path) => !this.worktree.isProvided(path)) : [];
    const touched = [...edited, ...added].filter((path) => !isWithin(path, unlandedState(repository)));
    if (touched.length === 0) return;
    const { files, must_not_modify = [] } = this.#subject.task?.delegation_details ?? {};
    const access = { edit: ['**'], files, mustNotModify: must_not_modify, dropStrays: false, outputs: [] };
    const outside = new Set(violationsOf(repository, touched, access).map(({ path }) => path));
    this.#watching = 'tracked files';
    await this.#resetTo(
      await this.worktree.snapshot(touched.filter((path) => !outside.has(path) || this.#changed.includes(path))),
    );
  }

  async #resetTo(tree: string): Promise<void> {
    this.tree = tree;
    await reset(this.worktree, { base: this.#subject.tip.commit, tree }, this.#context.config);
    for (const work of this.#subject.works ?? []) await writeIgnoredArtifacts(this.worktree, work);
  }
}
