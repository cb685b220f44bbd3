import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { inProject } from '../../../git/paths.ts';
import { prepareForWork, removeStrays } from '../../../git/worktree/prepare-worktree.ts';
import type { Worktree } from '../../../git/worktree/worktree.ts';
import { makeFolder } from '../../../platform/files.ts';
import { attemptFiles } from '../../../store/attempt-files.ts';
import { recordLeftovers } from '../../../workspaces/worktrees/edits.ts';
import type { AttemptJob, JobEnd } from '../protocol.ts';
import { pack } from '../snapshot.ts';
import { type JobContext, workSender } from './job-context.ts';
import { runAgent } from './run-agent.ts';

const CHECKPOINT_MS = { least: 2000, most: 20_000 };
/** A slow remote gets fewer checkpoints: they take about this share of the time. */
const CHECKPOINT_SHARE = 0.1;

/** Where a worker keeps its agents' briefs and output while they run. */
export function scratchOf({ layout }: Pick<JobContext, 'layout'>): string {
  return join(layout.run, 'worker');
}

/** Makes an attempt in a worktree of the worker's own, and sends its edits back as they are made. */
export function runAttemptJob(context: JobContext, job: AttemptJob): Promise<JobEnd> {
  const files = attemptFiles({ ...context.layout, attempts: scratchOf(context) }, context.jobId);
  return context.pool.borrow(undefined, async (worktree) => {
    try {
      makeFolder(files.folder);
      return await workIn(worktree, context, job, files);
    } finally {
      rmSync(files.folder, { recursive: true, force: true, maxRetries: 3 });
    }
  });
}

async function workIn(
  worktree: Worktree,
  context: JobContext,
  job: AttemptJob,
  files: ReturnType<typeof attemptFiles>,
): Promise<JobEnd> {
  const { site, config, signal, secrets, repository } = context;
  removeStrays(worktree);
  const ignored = await prepareForWork(worktree, site, `${site.base}^{tree}`, config, signal);
  signal.throwIfAborted();
  const packOptions = { tree: site.tree, ignored, secrets };
  const sendWork = job.task ? workSender(context) : async () => {};

  const finished = new AbortController();
  const checkpoints = repeat(async () => sendWork((await pack(worktree, packOptions)).tree), finished.signal);
  const agent = await runAgent(context, job, worktree.folder, files).finally(() => {
    finished.abort();
    return checkpoints;
  });
  const { tree, edits, withheld } = await pack(worktree, { ...packOptions, outputs: agent.result?.output_references });
  recordLeftovers(worktree, edits);
  worktree.save();
  await sendWork(tree);
  if (!agent.result) signal.throwIfAborted();

  const [fault] = withheld;
  if (!fault || !agent.result)
    return { kind: 'exited', exitCode: agent.exitCode, result: agent.bytes?.toString('latin1') };
  const { taskId, usage } = agent.result;
  const error_message = `The attempt changed ${inProject(repository, fault.path)}, which ${fault.why}. That edit was dropped.`;
  const failed = Buffer.from(JSON.stringify({ taskId, status: 'Failed', error_message, usage }));
  return { kind: 'exited', exitCode: agent.exitCode, result: failed.toString('latin1') };
}

/** A checkpoint can fail, as when a file vanishes under it. The next one then carries its work. */
async function repeat(checkpoint: () => Promise<void>, signal: AbortSignal): Promise<void> {
  for (let wait = CHECKPOINT_MS.least; await delay(wait, true, { signal }).catch(() => false); ) {
    const start = performance.now();
    await checkpoint().catch(() => {});
    wait = Math.min(CHECKPOINT_MS.most, Math.max(CHECKPOINT_MS.least, (performance.now() - start) / CHECKPOINT_SHARE));
  }
}
