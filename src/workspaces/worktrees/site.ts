import type { Site } from '../../checks/check-runner.ts';
import type { Task } from '../../generated/formats.ts';
import { differences } from '../../git/changes.ts';
import type { Tip } from '../../git/head.ts';
import type { Work } from '../../git/kept-work.ts';
import { inProject, isWithin, unlandedState } from '../../git/paths.ts';
import { codeId } from '../../git/trees.ts';
import { layIgnoredArtifacts } from '../../git/worktree/artifacts.ts';
import { prepareWorktree, removeStrays, reset } from '../../git/worktree/prepare-worktree.ts';
import type { Worktree } from '../../git/worktree/worktree.ts';
import type { Context } from './context.ts';
import { faultsOf } from './edits.ts';

/** A tree to run commands on. */
export interface Subject {
  tip: Tip;
  tree: string;
  signal: AbortSignal;
  /** Whose worktree is preferred, and whose bounds a `fix` command is held to. */
  task?: Task;
  /** Their ignored artifacts are laid out beside the tree. */
  works?: readonly Work[];
}

/**
 * Lends a worktree that holds the subject, and names the ignored files that the task's attempts had left in it and that
 * are now gone. Throws a SetupFailure.
 */
export function atSite<T>(
  context: Context,
  subject: Subject,
  use: (site: WorktreeSite, strays: string[]) => Promise<T>,
): Promise<T> {
  return context.pool.borrow(subject.task?.taskId, async (worktree) => {
    const isOwn = worktree.record.lastTask === subject.task?.taskId;
    const strays = removeStrays(worktree);
    await prepareWorktree(worktree, { base: subject.tip.commit, tree: subject.tree }, context.config, subject.signal);
    for (const work of subject.works ?? []) await layIgnoredArtifacts(worktree, work);
    return use(new WorktreeSite(context, worktree, subject), isOwn ? strays : []);
  });
}

/** Lends a worktree that holds the tip itself. */
export function atTip<T>(context: Context, tip: Tip, signal: AbortSignal, use: (site: Site) => Promise<T>): Promise<T> {
  return atSite(context, { tip, tree: tip.tree, signal }, async (site) => use(await site.forChecks()));
}

export class WorktreeSite {
  readonly worktree: Worktree;
  /** The subject's tree, with what `fix` commands have done to it. */
  tree: string;
  readonly #context: Context;
  readonly #subject: Subject;
  #changed: string[] = [];
  /** From a checkpoint on. Once the fix has shown itself, a new file is more likely a check's litter. */
  #watching: 'new files too' | 'tracked files' | undefined;

  constructor(context: Context, worktree: Worktree, subject: Subject) {
    this.#context = context;
    this.worktree = worktree;
    this.#subject = subject;
    this.tree = subject.tree;
  }

  async forChecks(): Promise<Site> {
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
      base: { commit: tip.commit, codeId: baseId, visit: (use) => atTip(this.#context, tip, signal, use) },
      codeId: async () => {
        if (this.#watching) await this.#takeInFix();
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
    await this.#hold(tree);
  }

  /** What the fix did outside the task's bounds is put back, so that the check then sees exactly what would land. */
  async #takeInFix(): Promise<void> {
    const { repository } = this.#context;
    const { edited, untracked } = await this.worktree.survey();
    const added =
      this.#watching === 'new files too' ? untracked.filter((path) => !this.worktree.isFurniture(path)) : [];
    const touched = [...edited, ...added].filter((path) => !isWithin(path, unlandedState(repository)));
    if (touched.length === 0) return;
    const { files, must_not_modify = [] } = this.#subject.task?.delegation_details ?? {};
    const access = { edit: ['**'], files, mustNotModify: must_not_modify, dropStrays: false, outputs: [] };
    const outside = new Set(faultsOf(repository, touched, access).map(({ path }) => path));
    this.#watching = 'tracked files';
    await this.#hold(
      await this.worktree.snapshot(touched.filter((path) => !outside.has(path) || this.#changed.includes(path))),
    );
  }

  async #hold(tree: string): Promise<void> {
    this.tree = tree;
    await reset(this.worktree, { base: this.#subject.tip.commit, tree }, this.#context.config);
    for (const work of this.#subject.works ?? []) await layIgnoredArtifacts(this.worktree, work);
  }
}
