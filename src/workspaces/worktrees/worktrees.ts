import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/problem.ts';
import { SerialQueue } from '../../base/serial-queue.ts';
import { recoverBranch } from '../../git/branch/move-branch.ts';
import { commitLiveState } from '../../git/branch/state-commit.ts';
import { snapshotRefs } from '../../git/folder/snapshot.ts';
import { forgetInheritedRepository } from '../../git/git.ts';
import { workRefs } from '../../git/kept-work.ts';
import { despiteOtherGit } from '../../git/pruning.ts';
import { requireRecentGit } from '../../git/repository.ts';
import { shieldRunFolder } from '../../git/shield-run-folder.ts';
import { Pool } from '../../git/worktree/pool.ts';
import { entriesOf } from '../../git/worktree/pool-folder.ts';
import type { Workspaces, WorkspacesOptions } from '../workspaces.ts';
import { checksNotRun } from '../workspaces.ts';
import { Leases } from './attempts/leases.ts';
import { Spares } from './attempts/spares.ts';
import { takeFromFolder } from './attempts/take-from-folder.ts';
import { checkWork } from './check-step.ts';
import { type Context, createContext } from './context.ts';
import { FirstTrial } from './first-trial.ts';
import { LandingQueue } from './landing/landing.ts';
import { prepareRun } from './prepare.ts';

/** Each task works in a pooled worktree, and its change lands on the user's branch once it is proven. */
export function createWorktrees(options: WorkspacesOptions & Pick<Context, 'repository' | 'remoteChecks'>): Workspaces {
  const { repository, config } = options;
  // Agents, checks and hooks inherit this environment, and their git must find the worktree that they are in.
  forgetInheritedRepository(process.env);
  const disposal = new AbortController();
  const context = createContext({ ...options, pool: new Pool(repository, { config }), disposed: disposal.signal });
  const branchQueue = new SerialQueue();
  const spares = new Spares(context);
  const leases = new Leases(context, spares);
  const trial = new FirstTrial(context);
  const landings = new LandingQueue(context, branchQueue, trial, leases);
  let jobs = 1;
  const running = new Set<Promise<unknown>>();
  const tracked = <T>(work: Promise<T>): Promise<T> => {
    running.add(work);
    return work.finally(() => running.delete(work));
  };

  return {
    inPlace: false,
    get isInDoubt() {
      return context.checks.isInDoubt;
    },
    async recover(busy) {
      await requireRecentGit(repository);
      shieldRunFolder(repository);
      // A git killed with the last coordinator may have left these locks. No other program writes to these refs.
      const refLocks = [workRefs(repository), snapshotRefs(repository)]
        .flatMap((refs) => entriesOf(join(repository.commonDir, refs)))
        .filter((file) => file.endsWith('.lock'));
      for (const lock of refLocks) rmSync(lock, { force: true });
      const stuck = await recoverBranch(repository);
      if (stuck) context.notice(stuck);
      await context.branch.read();
      await leases.recover(busy);
    },
    async prepare(preparation = {}) {
      jobs = preparation.jobs ?? jobs;
      await tracked(prepareRun(context, preparation));
      const started = trial.start(preparation);
      tracked(trial.ended).catch(() => {});
      await started;
    },
    probe: () => tracked(trial.repeat()),
    async open(taskId, needsSetup = true) {
      if (needsSetup) await trial.allowsAttempts;
      return tracked(leases.open(taskId, needsSetup));
    },
    warm: () => void tracked(spares.prepare(jobs, trial.allowsAttempts)),
    close: (taskId, folder, access) => tracked(leases.close(taskId, folder, access)),
    openForClaim: (taskId) => tracked(leases.open(taskId, true, 'claims')),
    takeFromFolder: (...taking) => tracked(despiteOtherGit(repository, () => takeFromFolder(context, ...taking))),
    check: (request) => tracked(trial.ended.then(() => checkWork(context, request), checksNotRun)),
    land: (request) => tracked(landings.land(request)),
    async commitState() {
      if (!config.commit_state) return;

      const commit = branchQueue.take(() =>
        despiteOtherGit(repository, () => commitLiveState(repository, context.branch)),
      );
      const failure = await tracked(commit).catch(messageOf);
      if (failure) context.notice(`The state files are saved but not committed. ${failure}`);
    },
    async dispose() {
      disposal.abort();
      await Promise.allSettled(running);
    },
  };
}
