import { refusal } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { recoverBranch } from '../../git/branch/move-branch.ts';
import { commitLiveState } from '../../git/branch/state-commit.ts';
import { branchName, commitObstacle, RunBranch, readHead } from '../../git/head.ts';
import { branchRange } from '../../git/history/branch-range.ts';
import type { Repository } from '../../git/repository.ts';
import { requireIdentity, requireRecentGit } from '../../git/repository.ts';
import { refuseAgent } from '../../store/agent-guard.ts';
import type { Layout } from '../../store/layout.ts';
import { everyTask, readPlan } from '../../store/plan-file.ts';
import { PlanMemory } from '../../store/plan-memory.ts';
import type { Description } from '../describe/branch.ts';
import { describeBranch } from '../describe/branch.ts';
import { repositoryOf } from '../edit/review.ts';
import { asCoordinator, isRunUnderWay } from '../run/run-lock.ts';
import { sync } from '../run/sync.ts';
import { tasksAt } from '../verify/at-base.ts';
import type { Verification } from '../verify/verify.ts';
import { verify } from '../verify/verify.ts';
import { foldCommits } from './fold.ts';
import { refuseHalfMerged } from './merge-base.ts';
import { ownCommits } from './own-commits.ts';
import type { Network, Remotes } from './remotes.ts';
import { fetchBranch, findRemotes, pushBranch, rememberBase } from './remotes.ts';
import { bundlesToSeal, commitsState, seal } from './seal.ts';
import { finishStart, freeBranchName, startBranchFrom } from './start-branch.ts';
import { relink, rewriteBranch } from './tidy.ts';

export interface PrepareOptions {
  base?: string;
  push?: boolean;
  dryRun?: boolean;
  signal?: AbortSignal;
  notice(text: string): void;
}

export interface PreparedBranch extends Remotes {
  branch: string;
  head: string;
  description: Description;
  /** Absent in a dry run. If it has `failures`, nothing was pushed. */
  verification?: Verification;
  pushed: boolean;
}

/** Tidies, seals, proves and pushes the branch. A kill at any step loses nothing, and the next call goes on. */
export async function prepareBranch(layout: Layout, options: PrepareOptions): Promise<PreparedBranch> {
  refuseAgent(layout);
  const repository = await repositoryOf(layout);
  if (options.dryRun) return prepare(layout, repository, options);
  // A killed run has decisions that the overview lacks, and they would bring sealed tasks back.
  if (new PlanMemory(layout).read().log.length > 0 && !isRunUnderWay(layout)) await sync(layout);
  return asCoordinator(layout, 'pr', async () => {
    await requireRecentGit(repository);
    await requireIdentity(repository);
    const stuck = await recoverBranch(repository);
    if (stuck) throw refusal(stuck);
    await finishStart(layout, repository);
    return prepare(layout, repository, options);
  });
}

async function prepare(layout: Layout, repository: Repository, options: PrepareOptions): Promise<PreparedBranch> {
  const { dryRun, push = true, signal, notice } = options;
  const head = await readHead(repository);
  const obstacle = await commitObstacle(repository, head, undefined);
  if (obstacle || !head.branch) throw refusal(`No pull request can be made now. ${obstacle}`);
  const current = branchName(head.branch);
  const network: Network = { use: dryRun ? 'none' : push ? 'needed' : 'optional', signal, notice };
  const { base, pushTo } = await findRemotes(repository, current, options.base, network);
  const isOnBase = current === base.name;
  // A push that was killed may have arrived, and what has arrived is never rewritten.
  if (pushTo !== undefined && !isOnBase) await fetchBranch(repository, pushTo, current, network);

  const tasks = everyTask(layout);
  if (push && !dryRun) await refuseHalfMerged(repository, tasks);
  const own = await ownCommits(repository, tasks, current, base);
  const mergeBase = base.ref === current ? own.floor.commit : (await branchRange(repository, base.ref)).base.commit;
  const folded = await foldCommits(repository, own, tasks);
  for (const line of folded.skipped) notice(line);
  const keepsState = commitsState(layout);
  const bundles = keepsState
    ? bundlesToSeal(readPlan(layout).overview.tasks, (await tasksAt(repository, mergeBase)) ?? [])
    : [];
  const range = { mergeBase, tip: folded.tip.commit };
  if (mergeBase === folded.tip.commit && own.commits.length === 0 && bundles.length === 0)
    throw refusal(`${current} has nothing that ${base.ref} lacks.`, 'Ask for something first: taskbus run "…"');
  const draft = await describeBranch(layout, repository, range);
  for (const { taskId, status } of draft.unfinished ?? [])
    notice(`${taskId} is ${status}, so the branch lacks its work.`);
  const branch = isOnBase ? await freeBranchName(layout, repository, draft.title) : current;
  if (dryRun) {
    const sealing = bundles.length > 0 ? `, with ${plural(bundles.length, 'request')} sealed` : '';
    notice(`This is a dry run. ${branch} would get ${plural(folded.groups.length, 'new commit')} of code${sealing}.`);
    return { base, pushTo, branch, head: head.commit, description: draft, pushed: false };
  }

  if (options.base !== undefined) await rememberBase(repository, branch, options.base);
  if (isOnBase)
    await startBranchFrom(
      layout,
      repository,
      { from: current, tip: head.commit, floor: own.floor.commit, branch },
      notice,
    );
  // Without state commits to make again, those that an earlier config made are left where they are.
  if (keepsState || !own.commits.some(({ isState }) => isState))
    await rewriteBranch(repository, branch, folded, notice);
  await relink(layout, repository, mergeBase);
  if (keepsState) {
    await seal(layout, repository, mergeBase);
    const failure = await commitLiveState(repository, new RunBranch(repository));
    if (failure) throw refusal(`The state could not be committed. ${failure}`, 'Run taskbus pr again.');
  }

  const { commit: tip } = await readHead(repository);
  const verification = await verify(layout, { since: base.ref, signal, notice });
  signal?.throwIfAborted();
  if ((await readHead(repository, `refs/heads/${branch}`)).commit !== tip)
    throw refusal(`${branch} changed while it was being checked, so nothing was pushed.`, 'Run taskbus pr again.');
  const description = await describeBranch(layout, repository, { mergeBase, tip }, verification);
  const pushed = push && pushTo !== undefined && verification.failures.length === 0;
  if (pushed) await pushBranch(repository, pushTo, branch, network);
  else if (push && pushTo === undefined) notice('This repository has no remote, so nothing was pushed.');
  return { base, pushTo, branch, head: tip, description, verification, pushed };
}
