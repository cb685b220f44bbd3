import { SerialQueue } from '../../../base/serial-queue.ts';
import type { Access, AttemptChange } from '../../../checks/access.ts';
import { idKey } from '../../../core/plan/ids.ts';
import { keepWork, readWork } from '../../../git/kept-work.ts';
import { inProject } from '../../../git/paths.ts';
import { despiteOtherGit } from '../../../git/pruning.ts';
import { replay, scratchCommit } from '../../../git/trees.ts';
import { copyUntrackedEdits, isAsCopied } from '../../../git/worktree/copy-untracked.ts';
import { borrowObjects } from '../../../git/worktree/own-repository.ts';
import { prepareForWork, removeStrays } from '../../../git/worktree/prepare-worktree.ts';
import type { Lease, Worktree } from '../../../git/worktree/worktree.ts';
import type { Workspace } from '../../workspaces.ts';
import type { Context } from '../context.ts';
import { FolderWatch } from './folder-watch.ts';
import { describeWork, keepAttempt } from './keep-attempt.ts';
import { resumeClaim } from './late-edits.ts';
import type { Spares } from './spares.ts';

/** The time from an attempt's end to its request to land. */
const HANDOVER_MS = 300;
const LOST = { reason: "The attempt's worktree was removed or moved before its work was kept. Do the work again." };

/** Lends worktrees to attempts and takes them back. */
export class Leases {
  readonly #context: Context;
  readonly #spares: Spares;
  readonly #folder: FolderWatch;
  /** How many attempts are in each worktree. */
  readonly #holders = new Map<Worktree, number>();
  readonly #queues = new Map<string, SerialQueue>();

  #lastClosed = { taskId: '', at: 0 };

  constructor(context: Context, spares: Spares) {
    this.#context = context;
    this.#spares = spares;
    this.#folder = new FolderWatch(context);
  }

  /** Whether an attempt is at work, or has only just ended, besides those of these tasks. */
  mayBringWork(arrived: ReadonlySet<string>): boolean {
    const { taskId, at } = this.#lastClosed;
    return this.#holders.size > 0 || (!arrived.has(taskId) && Date.now() < at + HANDOVER_MS);
  }

  /** A worktree with edits that were never kept stays leased, so that its task finds them when it next opens it. */
  async recover(busy: readonly string[]): Promise<void> {
    const { pool, repository } = this.#context;
    for (const worktree of pool.all()) {
      if (worktree.record.lease) borrowObjects(repository, worktree.top);
      const holders = busy.filter((folder) => folder === worktree.folder).length;
      if (holders > 0) {
        this.#holders.set(worktree, holders);
        pool.hold(worktree);
      } else if (worktree.record.lease && !(await holdsEdits(worktree, worktree.record.lease).catch(() => false))) {
        worktree.record.lease = undefined;
        worktree.save();
      }
    }
  }

  open(taskId: string, needsSetup: boolean, role?: 'claims'): Promise<Workspace> {
    return this.#serially(taskId, async () => {
      const { pool, repository } = this.#context;
      const worktree =
        pool.all().find(({ record }) => record.lease?.taskId === taskId && (!role || record.role === role)) ??
        (needsSetup && !role ? await this.#spares.take(taskId) : undefined) ??
        (await pool.take(taskId, role));
      pool.hold(worktree);
      try {
        const lease =
          worktree.record.lease ?? (await despiteOtherGit(repository, () => this.#lend(worktree, taskId, needsSetup)));
        this.#holders.set(worktree, (this.#holders.get(worktree) ?? 0) + 1);
        return { folder: worktree.folder, conflicts: lease.conflicts.map((path) => inProject(repository, path)) };
      } catch (error) {
        pool.giveBack(worktree);
        throw error;
      }
    });
  }

  close(taskId: string, folder: string, access: Access): Promise<AttemptChange> {
    return this.#serially(taskId, async () => {
      const { pool, repository } = this.#context;
      const worktree = pool.all().find((candidate) => candidate.folder === folder);
      const lease = worktree?.record.lease;
      if (worktree && lease?.taskId === taskId && worktree.exists()) return this.#takeBack(worktree, lease, access);
      const closed = worktree?.record.closed;
      const isRepeat = lease?.taskId !== taskId && closed?.taskId === taskId;
      if (worktree && (!lease || lease.taskId === taskId) && this.#holders.delete(worktree)) pool.giveBack(worktree);
      const refused = isRepeat ? closed.refused : LOST;
      return {
        ...(await describeWork(this.#context, await readWork(repository, taskId))),
        ...(refused && { refused }),
      };
    });
  }

  async #lend(worktree: Worktree, taskId: string, needsSetup: boolean): Promise<Lease> {
    const { repository, branch, config, disposed } = this.#context;
    const [{ tip }, kept] = await Promise.all([branch.read(), readWork(repository, taskId), this.#folder.start()]);
    const resumed = await resumeClaim(this.#context, worktree, taskId, kept);
    if (resumed) return resumed;
    const merged = kept ? await replay(repository, kept, tip) : { tree: tip.tree, conflicts: [] };
    const patch = { base: tip.commit, tree: merged.tree };
    // No ref holds the merged tree, and git could prune it while the attempt works on it.
    if (kept && merged.tree !== kept.tree)
      await keepWork(repository, taskId, kept, await scratchCommit(repository, patch, 'As it was lent'));
    if (worktree.record.lastTask !== taskId) removeStrays(worktree);
    const settings = needsSetup ? config : { ...config, setup: undefined };
    const ignored = await prepareForWork(worktree, patch, tip.tree, settings, disposed, this.#context.pool.all());
    await copyUntrackedEdits(worktree, tip.tree, merged.tree);
    const conflicts = [...new Set([...(kept?.conflicts ?? []), ...merged.conflicts])];
    const ignoredArtifacts = kept?.ignoredArtifacts ?? {};
    const lease = {
      ...patch,
      taskId,
      baseTree: tip.tree,
      conflicts,
      ignoredArtifacts,
      ignored,
      taken: kept?.taken,
      takenFor: kept?.takenFor,
    };
    Object.assign(worktree.record, { lease, lastTask: taskId });
    worktree.save();
    return lease;
  }

  async #takeBack(worktree: Worktree, lease: Lease, access: Access): Promise<AttemptChange> {
    const others = (this.#holders.get(worktree) ?? 1) - 1;
    try {
      const [change] = await Promise.all([
        despiteOtherGit(this.#context.repository, () => keepAttempt(this.#context, worktree, lease, access)),
        worktree.record.role !== 'claims' && this.#folder.report(lease.taskId),
      ]);
      if (others === 0) worktree.record.lease = undefined;
      worktree.record.closed = {
        taskId: lease.taskId,
        refused: change.refused,
        ...(worktree.record.role === 'claims' && { lease, input: change.input }),
      };
      worktree.save();
      return change;
    } finally {
      this.#holders.set(worktree, others);
      this.#lastClosed = { taskId: lease.taskId, at: Date.now() };
      if (others === 0 && this.#holders.delete(worktree)) this.#context.pool.giveBack(worktree);
    }
  }

  #serially<T>(taskId: string, work: () => Promise<T>): Promise<T> {
    const queues = this.#queues.get(idKey(taskId)) ?? new SerialQueue();
    this.#queues.set(idKey(taskId), queues);
    return queues.take(work);
  }
}

async function holdsEdits(worktree: Worktree, lease: Lease): Promise<boolean> {
  await worktree.compareWith(lease.tree);
  const { edited, untracked, ignored } = await worktree.status();
  const added = [...untracked, ...ignored.filter((path) => !lease.ignored.includes(path))];
  return edited.some((path) => !isAsCopied(worktree, path)) || added.some((path) => !worktree.isProvided(path));
}
