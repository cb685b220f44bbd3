import type { Config } from '../../../core/catalog/catalog.ts';
import type { Repository } from '../../../git/repository.ts';
import { scratchCommit } from '../../../git/trees.ts';
import type { Pool } from '../../../git/worktree/pool.ts';
import type { Runner } from '../../../runners/runner.ts';
import type { Layout } from '../../../store/layout.ts';
import type { Line } from '../client/line.ts';
import type { RemoteSite } from '../protocol.ts';
import type { Remote } from '../remote.ts';

/** What a worker has of its own. */
export interface Machine {
  name: string;
  layout: Layout;
  repository: Repository;
  config: Config;
  runner: Runner;
  /** Masked in whatever leaves it. */
  secrets: readonly string[];
}

/** A worker's time on one job, whose code it has fetched. */
export interface JobContext extends Machine {
  jobId: string;
  site: RemoteSite;
  pool: Pool;
  remote: Remote;
  line: Line;
  /** The job is no longer wanted, or the worker is leaving. */
  signal: AbortSignal;
  notice(text: string): void;
}

/** Returns a function that sends a tree back as the work so far, unless it was the last one sent. */
export function workSender({ repository, remote, line, jobId, site }: JobContext): (tree: string) => Promise<void> {
  let last = { commit: site.commit, tree: site.tree };
  return async (tree) => {
    if (tree === last.tree || line.order.state === 'over') return;
    // Each descends from the one before, so a fetch that comes late still brings the one that it was meant for.
    const commit = await scratchCommit(repository, { base: last.commit, tree }, 'Work so far');
    await remote.push(jobId, 'out', commit);
    last = { commit, tree };
    line.tell({ commit });
  };
}
