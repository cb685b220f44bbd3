import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgentEvent } from '../../../agent/protocol.ts';
import { refusal } from '../../../base/problem.ts';
import type { Config } from '../../../core/catalog/catalog.ts';
import { chargeOf } from '../../../core/report/spend.ts';
import { readHead } from '../../../git/head.ts';
import { readRecord } from '../../../git/records.ts';
import { findRepository, type Repository } from '../../../git/repository.ts';
import { scratchCommit } from '../../../git/trees.ts';
import { Worktree, type WorktreeRecord } from '../../../git/worktree/worktree.ts';
import { apiKeys } from '../../../platform/api-keys.ts';
import { addToBudget, type Budget, spentOf } from '../../../platform/budget-file.ts';
import { writeDurably } from '../../../platform/files.ts';
import { pooledWorktreeOf } from '../../../store/pooled-worktrees.ts';
import type { AttemptJob, JobCode, QueueAddress } from '../protocol.ts';
import { NEEDS_GIT } from '../requirements.ts';
import { pack, unpack } from '../snapshot.ts';
import { send } from './send.ts';

const MOVED_ON =
  '\n\n## This attempt was interrupted\n\nAnother agent began it, and its edits are in your folder. Look at them, and go on from there.\n';
/** Like a rate limit, a wait for a worker counts against neither of the attempt's time limits. */
const WAITING: AgentEvent = { type: 'busy', busy: true, reason: 'rate_limit' };

const repositories = new Map<string, Repository>();

export interface DaemonJob extends Pick<AttemptJob, 'mode' | 'work' | 'task' | 'outcomes' | 'seconds'> {
  attemptId: string;
  briefFile: string;
  address: QueueAddress;
  budget: Budget;
  settings: Pick<Config, 'setup' | 'timeouts'>;
}

/** The attempt's process on this machine. */
export interface AttemptProxy extends Pick<AttemptJob, 'resultPath' | 'step' | 'attempt' | 'shareUsd'> {
  /** Its workspace, and the project's folder. */
  folder: string;
  root: string;
  /** Aborts when the proxy is asked to end, or has ended. */
  signal: AbortSignal;
  /** Aborts when the proxy has ended, after which its workspace may be another task's. */
  gone: AbortSignal;
  print(stream: 'stdout' | 'stderr', line: string): void;
  emit(event: AgentEvent): void;
}

/**
 * Has a worker make an attempt, and leaves what a local agent would have: events in the proxy's output, and edits
 * and a result in its workspace. Returns the agent's exit code.
 */
export async function runOnWorker(
  { attemptId, address, budget, settings, briefFile, ...assignment }: DaemonJob,
  { folder, root, resultPath, step, attempt, shareUsd = 0, signal, gone, print, emit }: AttemptProxy,
): Promise<number> {
  const brief = readFileSync(briefFile, 'utf8');
  emit(WAITING);
  const repository = repositories.get(root) ?? (await findRepository(root));
  const worktree = repository && assignment.task && worktreeAround(repository, folder);
  if (!repository || (assignment.task && !worktree)) throw refusal(NEEDS_GIT);
  repositories.set(root, repository);
  // `present` is the commit whose files the workspace holds.
  const work = { present: '', isBegun: false };
  // `usd` and `since` are about the current job, and `pastUsd` and `pastSeconds` about the earlier ones.
  const used = { usd: 0, since: undefined as number | undefined, pastUsd: 0, pastSeconds: 0 };
  const spentUsd = (): number => spentOf(budget) - used.usd;

  const exitCode = await send(
    {
      id: attemptId,
      address,
      repository,
      signal,
      spentUsd,
      waitSeconds: settings.timeouts.idle_seconds,
      notice: (text) => emit({ type: 'notice', text }),
      async makeJob() {
        emit(WAITING);
        emit({ type: 'activity', text: 'Waiting for a worker' });
        const pastSeconds = used.pastSeconds + (used.since === undefined ? 0 : (performance.now() - used.since) / 1000);
        Object.assign(used, { usd: 0, since: undefined, pastUsd: used.pastUsd + used.usd, pastSeconds });
        const code = await codeOf(repository, worktree);
        work.present = code.commit;
        return {
          ...assignment,
          kind: assignment.task ? 'attempts' : 'consultations',
          site: { ...code, ...settings, prefix: repository.prefix },
          brief: work.isBegun ? brief.trimEnd() + MOVED_ON : brief,
          seconds: Math.max(1, Math.round(assignment.seconds - pastSeconds)),
          resultPath,
          step,
          attempt,
          budgetUsd: budget.usd,
          shareUsd: Math.max(0, shareUsd - used.pastUsd),
          spentUsd: spentUsd(),
        };
      },
      hear({ events = [], errors = [] }) {
        for (const event of events) {
          if (event.type === 'busy' && !event.busy) used.since ??= performance.now();
          const charge = event.type === 'usage' ? chargeOf(event.usage) : 0;
          if (charge) {
            addToBudget(budget, charge);
            used.usd += charge;
          }
          emit(event);
        }
        for (const line of errors) print('stderr', line);
        // Output that makes no event is a sign of life too.
        print('stdout', '');
      },
      async receive(commit) {
        if (!worktree || gone.aborted) return;
        await unpack(worktree, work.present, commit, gone);
        Object.assign(work, { present: commit, isBegun: true });
        emit({ type: 'activity', text: 'Received its work so far' });
      },
    },
    (end) => {
      if (end.kind !== 'exited' || gone.aborted) return undefined;
      if (end.result !== undefined) writeDurably(resultPath, Buffer.from(end.result, 'latin1'));
      return end.exitCode;
    },
  );
  return exitCode ?? 1;
}

function worktreeAround(repository: Repository, folder: string): Worktree | undefined {
  const top = resolve(folder, repository.prefix.replace(/[^/]+/g, '..'));
  const pooled = pooledWorktreeOf(top);
  const record = pooled?.top === top ? readRecord<WorktreeRecord>(`${pooled.home}.json`) : undefined;
  return pooled && record && new Worktree(repository, pooled.home, record);
}

/** A consultation reads the last commit: the user's uncommitted files never leave their machine. */
async function codeOf(repository: Repository, worktree?: Worktree): Promise<Pick<JobCode, 'base' | 'tree' | 'commit'>> {
  const lease = worktree?.record.lease;
  if (!worktree || !lease) {
    const { commit, tree } = await readHead(repository);
    return { base: commit, tree, commit };
  }
  // Artifacts are the copied files that have a digest. The rest are from `copy`, and may hold secrets.
  const also = Object.entries(worktree.record.brought).flatMap(([path, digest]) => (digest ? [path] : []));
  const { tree } = await pack(worktree, { ...lease, also, secrets: apiKeys() });
  const { base } = lease;
  const commit = tree === lease.baseTree ? base : await scratchCommit(repository, { base, tree }, 'Work so far');
  return { base, tree, commit };
}
