import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { valueOrThrow } from '../../base/problem.ts';
import { loadConfig } from '../../catalog/load-config.ts';
import { blocksLanding } from '../../checks/check-runner.ts';
import { maskSecrets } from '../../checks/secrets.ts';
import type { CheckResult } from '../../checks/target.ts';
import { ownerFinder } from '../../core/plan/identity.ts';
import { idKey } from '../../core/plan/ids.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { judgeProof, type Proof } from '../../core/report/proof.ts';
import type { CommandEvidence, Task } from '../../generated/formats.ts';
import { differences } from '../../git/changes.ts';
import { forgetInheritedRepository } from '../../git/git.ts';
import { type BranchRange, branchRange, type LandedCommit } from '../../git/history/branch-range.ts';
import { namePaths } from '../../git/paths.ts';
import { editedPaths } from '../../git/status.ts';
import { Pool } from '../../git/worktree/pool.ts';
import { readArchive } from '../../store/archive-files.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { withCheckout } from '../../workspaces/worktrees/checkout.ts';
import { type Context, createContext } from '../../workspaces/worktrees/context.ts';
import { blameSetup, type CheckedTree, findingsFor } from '../../workspaces/worktrees/judging.ts';
import { repositoryOf } from '../edit/review.ts';
import { CONFIG_FILE, changesRules, configAt, OF_BASE, tasksAt, withBaseRules } from './at-base.ts';
import { type ChangedTest, type ChangedTestsReview, reviewChangedTests } from './changed-tests.ts';

const KEEP_OLD_CHECK =
  'If this branch replaces that check on purpose, keep the old command working, as an alias of the new one, until it is merged.';

export interface Verification {
  ok: boolean;
  since: string;
  tasks: { taskId: string; proven: boolean; reason?: string; excused?: string[] }[];
  changed_tests: ChangedTest[];
  /** The project's checks, if none refuses HEAD. */
  checks: CommandEvidence[];
  failures: { reason: string; details?: string }[];
}

/** Proves again, on HEAD, the tasks that were finished since the ref. It trusts no record of a pass, and leaves none. */
export async function verify(
  layout: Layout,
  options: { since?: string; signal?: AbortSignal; notice(text: string): void },
): Promise<Verification> {
  const { since, notice } = options;
  forgetInheritedRepository(process.env);
  const own = valueOrThrow(loadConfig(layout));
  const inFolder = [...readArchive(layout), ...readPlan(layout).overview.tasks];
  const repository = await repositoryOf(layout);
  const range = await branchRange(repository, since);
  const edited = [...(await editedPaths(repository))];
  if (edited.length > 0)
    notice(`This proves HEAD, without your uncommitted edits to ${namePaths(repository, edited)}.`);
  const committed = own.commit_state ? await tasksAt(repository, range.head.commit) : undefined;
  const known = [...new Map((committed ?? inFolder).map((task) => [idKey(task.taskId), task])).values()];
  const isKnown = ownerFinder(known);
  // A task that has left the plan still answers for its commit.
  const unknown = new Set(range.taskCommits.flatMap(({ taskIds }) => taskIds.filter((id) => !isKnown(id))));
  const tasks = [...known, ...[...unknown].map((taskId): Task => ({ taskId, status: 'Done' }))];
  const ownerOf = ownerFinder(tasks);
  const tasksOf = ({ taskIds, time }: LandedCommit): Task[] => taskIds.flatMap((id) => ownerOf(id, time) ?? []);
  const landed = new Set(range.taskCommits.flatMap(tasksOf));
  const earlierTasks = (await tasksAt(repository, range.base.commit)) ?? [];
  const before = new Set(earlierTasks.filter(isDone).map(({ taskId }) => ownerOf(taskId)));
  // Where no state is committed, the plan also holds the work of other branches, so only commits tell what is this one's.
  const isNew = (task: Task): boolean => !before.has(task) && (committed !== undefined || !task.progress?.commit);
  const finished = tasks.filter((task) => isDone(task) && (landed.has(task) || isNew(task)));

  notice('Checking the branch as a fresh clone would.');
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'taskbus-verify-')));
  const pool = new Pool(repository, { config: own, owner: scratch });
  try {
    const base = (await configAt(repository, range.base.commit, { layout, scratch }, notice)) ?? own;
    const config = withBaseRules(base, own);
    const disposed = options.signal ?? new AbortController().signal;
    const contextIn = (run: string): Context =>
      createContext({ layout: { ...layout, run }, repository, config, notice, pool, disposed, keepGoing: true });
    const context = { ...contextIn(scratch), earlier: { tree: range.base.tree, setup: base.setup } };
    // A task's commit and its parent get the same `setup`, or the task would answer for a person's change to it.
    const forCommits = base.setup === own.setup ? context : contextIn(join(scratch, 'commits'));
    await context.checks.prepareSandbox();
    const review = (passed: readonly Task[]) => reviewChangedTests(context, forCommits, range, passed, tasksOf);
    const verification = await verifyIn(context, range, finished, review);
    if (changesRules(base, own)) verification.changed_tests.unshift({ kind: 'file', name: CONFIG_FILE });
    if (verification.failures.some(({ reason }) => reason.includes(OF_BASE))) notice(KEEP_OLD_CHECK);
    return verification;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    pool.sweep();
  }
}

async function verifyIn(
  context: Context,
  range: BranchRange,
  finished: readonly Task[],
  review: (passed: readonly Task[]) => Promise<ChangedTestsReview>,
): Promise<Verification> {
  const verdict = await runOnHead(context, range, finished);
  const { listed, unnamed } = blocksLanding(verdict)
    ? { listed: [], unnamed: new Map<string, string>() }
    : await review(finished.filter((task) => !failureOf(task, verdict)));
  const proofFor = (task: Task): Proof => {
    const failure = failureOf(task, verdict)?.reason ?? unnamed.get(task.taskId);
    if (failure) return { unproven: failure };
    const findings = findingsFor(task, verdict);
    // Its subtasks are listed too, and each answers for itself.
    const isParent = finished.some(({ parentTaskId }) => parentTaskId === task.taskId);
    return isParent && findings.evidence?.commands.length === 0 ? {} : judgeProof(findings);
  };
  const open = [...unnamed].filter(([id]) => !finished.some(({ taskId }) => taskId === id));
  const tasks = [
    ...finished.map((task) => {
      const { unproven, excused } = proofFor(task);
      return { taskId: task.taskId, proven: unproven === undefined, reason: unproven, excused };
    }),
    ...open.map(([taskId, reason]) => ({ taskId, proven: false, reason })),
  ];
  const red = [verdict, ...Object.values(verdict.verified ?? {})].filter(blocksLanding);
  return {
    ok: red.length === 0 && tasks.every(({ proven }) => proven),
    since: range.ref,
    tasks,
    changed_tests: listed,
    checks: verdict.commands ?? [],
    failures: await Promise.all(
      red.map(async ({ reason, details }) => ({ reason, details: details && (await maskSecrets(details)) })),
    ),
  };
}

/** Unlike a landing, this goes on after a `verify` fails, so that each task gets a verdict of its own. */
function runOnHead(
  context: Context,
  { base, head: { tree } }: BranchRange,
  tasks: readonly Task[],
): Promise<CheckedTree> {
  const { checks, repository, disposed: signal } = context;
  const subject = { tip: base, tree, signal };
  return withCheckout(context, subject, async (checkout): Promise<CheckedTree> => {
    const target = await checkout.forChecks();
    await checkout.enter();
    const verdict = await checks.runProjectChecks(target);
    if (checkout.tree !== tree) {
      const paths = (await differences(repository, tree, checkout.tree)).map(({ path }) => path);
      return {
        outcome: 'fail',
        reason: `The checks change ${namePaths(repository, paths)}, so HEAD has not passed them.`,
        tree,
      };
    }
    const verified: Record<string, CheckResult> = {};
    for (const task of blocksLanding(verdict) ? [] : tasks) {
      verified[task.taskId] = await checks.runVerify(target, task);
      if (task.delegation_details?.verify) checkout.clean();
    }
    return { ...verdict, tree, verified };
  }).catch(async (error) => ({ ...(await blameSetup(context, subject, error)), tree }));
}

function failureOf({ taskId }: Task, verdict: CheckedTree): CheckResult | undefined {
  return [verdict, verdict.verified?.[taskId]].find((one) => one && blocksLanding(one));
}
