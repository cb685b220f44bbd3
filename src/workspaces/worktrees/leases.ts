import { SerialQueue } from '../../base/serial-queue.ts';
import type { Access, AttemptChange } from '../../checks/access.ts';
import { idKey } from '../../core/plan/ids.ts';
import { readWork } from '../../git/kept-work.ts';
import { inProject } from '../../git/paths.ts';
import { replay } from '../../git/trees.ts';
import { copyUntrackedEdits, isAsCopied } from '../../git/worktree/copy-untracked.ts';
import { prepareForWork, removeStrays } from '../../git/worktree/prepare-worktree.ts';
import type { Lease, Worktree } from '../../git/worktree/worktree.ts';
import type { Workspace } from '../workspaces.ts';
import type { Context } from './context.ts';
import { describeWork, keepAttempt } from './keep-attempt.ts';

const LOST = { reason: "The attempt's worktree was removed or moved before its work was kept. Do the work again." };

/** Lends worktrees to attempts and takes them back. */
export class Leases {
  readonly #context: Context;
  /** How many attempts are in each worktree. */
  readonly #holders = new Map<Worktree, number>();
  readonly #queues = new Map<string, SerialQueue>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** A worktree with edits that were never kept stays leased, so that its task finds them when it next opens it. */
  async recover(busy: readonly string[]): Promise<void> {
    const { pool } = this.#context;
    for (const worktree of pool.all()) {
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

  open(taskId: string, needsSetup: boolean): Promise<Workspace> {
    return this.#serially(taskId, async () => {
      const { pool, repository } = this.#context;
      const worktree = pool.all().find(({ record }) => record.lease?.taskId === taskId) ?? (await pool.take(taskId));
      pool.hold(worktree);
      try {
        const lease = worktree.record.lease ?? (await this.#lend(worktree, taskId, needsSetup));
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
      if (worktree && lease?.taskId === taskId && pool.isIntact(worktree))
        return this.#takeBack(worktree, lease, access);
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
    const [{ tip }, kept] = await Promise.all([branch.read(), readWork(repository, taskId)]);
    const merged = kept ? await replay(repository, kept, tip) : { tree: tip.tree, conflicts: [] };
    const patch = { base: tip.commit, tree: merged.tree };
    if (worktree.record.lastTask !== taskId) removeStrays(worktree);
    const settings = needsSetup ? config : { ...config, setup: undefined };
    const ignored = await prepareForWork(worktree, patch, tip.tree, settings, disposed);
    await copyUntrackedEdits(worktree, tip.tree, merged.tree);
    const conflicts = [...new Set([...(kept?.conflicts ?? []), ...merged.conflicts])];
    const ignoredArtifacts = kept?.ignoredArtifacts ?? {};
    const lease = { ...patch, taskId, baseTree: tip.tree, conflicts, ignoredArtifacts, ignored, taken: kept?.taken };
    Object.assign(worktree.record, { lease, lastTask: taskId });
    worktree.save();
    return lease;
  }

  async #takeBack(worktree: Worktree, lease: Lease, access: Access): Promise<AttemptChange> {
    const others = (this.#holders.get(worktree) ?? 1) - 1;
    try {
      const change = await keepAttempt(this.#context, worktree, lease, access);
      if (others === 0) {
        await worktree.detach(lease.base);
        worktree.record.lease = undefined;
      }
      worktree.record.closed = { taskId: lease.taskId, refused: change.refused };
      worktree.save();
      return change;
    } finally {
      this.#holders.set(worktree, others);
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
