import type { Config } from '../../../core/catalog/catalog.ts';
import type { Repository } from '../../../git/repository.ts';
import { scratchCommit } from '../../../git/trees.ts';
import type { Pool } from '../../../git/worktree/pool.ts';
import type { Runner } from '../../../runners/runner.ts';
import type { Layout } from '../../../store/layout.ts';
import type { JobCode } from '../protocol.ts';
import type { Remote } from '../remote.ts';
import type { JobChannel } from './job-channel.ts';

/** The worker's own settings, which no job can change. */
export interface Machine {
  name: string;
  layout: Layout;
  repository: Repository;
  config: Config;
  runner: Runner;
  /** These are masked in everything that the worker sends. */
  secrets: readonly string[];
}

/** What a worker needs for one job, once it has fetched the code. */
export interface JobContext extends Machine {
  jobId: string;
  site: JobCode;
  pool: Pool;
  remote: Remote;
  channel: JobChannel;
  /** Aborts when the job is cancelled or the worker shuts down. */
  signal: AbortSignal;
  notice(text: string): void;
}

/** Returns a function that sends a tree back as the work so far, unless it was the last one sent. */
export function workSender({ repository, remote, channel, jobId, site }: JobContext): (tree: string) => Promise<void> {
  let last = { commit: site.commit, tree: site.tree };
  return async (tree) => {
    if (tree === last.tree || channel.control.state === 'over') return;
    // Each commit descends from the one before, so a late fetch still brings the commit that it was meant for.
    const commit = await scratchCommit(repository, { base: last.commit, tree }, 'Work so far');
    await remote.push(jobId, 'out', commit);
    last = { commit, tree };
    channel.tell({ commit });
  };
}
