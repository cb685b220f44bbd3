import { refusal } from '../../base/problem.ts';
import { blocksLanding, verifyCommands } from '../../checks/check-runner.ts';
import type { BatchFailure, CheckResult } from '../../checks/target.ts';
import type { Findings } from '../../core/report/proof.ts';
import type { Task } from '../../generated/formats.ts';
import { namePaths } from '../../git/paths.ts';
import { SetupFailure } from '../../git/worktree/setup.ts';
import { type Bar, barInRuns } from './bar.ts';
import { type Checkout, type Subject, withCheckout } from './checkout.ts';
import type { Context } from './context.ts';

export interface CheckSubject extends Subject {
  /** `all`, a check's name, or undefined for none of the project's checks. */
  which: string | undefined;
  verify: readonly Task[];
  /** `change` also holds the tree to the base's tests. `no change` runs every check, and a red one refuses nothing. */
  toLand?: 'change' | 'no change';
  /** Every check runs, whatever its `paths`. */
  inFull?: boolean;
  isBatch?: boolean;
  isBesideAgent?: boolean;
  failure?: BatchFailure;
}

/** The verdict is about `tree`, which differs from the subject's if a check or its `fix` command changed files. */
export type CheckedTree = CheckResult & {
  tree: string;
  /** What each task's `verify` said, by its id. */
  verified?: Record<string, CheckResult>;
  bar?: Bar;
};

/** Runs the checks on another machine, in place of `judge`. */
export interface RemoteChecks {
  /** Says why they cannot be used here, with the remedy. */
  obstacle(): string | undefined;
  judge(context: Context, subject: CheckSubject): Promise<CheckedTree>;
}

/** Runs the project's checks and then each `verify`. With nothing to run, it touches no worktree. */
export async function judge(context: Context, subject: CheckSubject): Promise<CheckedTree> {
  const { which, tree } = subject;
  const verify = subject.verify.filter((task) => verifyCommands(task).length > 0);
  const checking = context.config.checks.some(({ name, on_demand }) => (which === 'all' ? !on_demand : name === which));
  if (!checking && verify.length === 0) {
    const reason = which === 'all' || !which ? 'No check is configured.' : `No check named "${which}" is configured.`;
    return { outcome: 'skipped', reason, tree };
  }
  if (context.remoteChecks) {
    const verdict = await context.remoteChecks.judge(context, subject);
    if (verdict.fault) throw refusal(verdict.fault);
    return withStrayHint(context, subject, verdict);
  }
  const chosen = { ...subject, verify, which: checking ? which : undefined };
  const verdict = await withCheckout(context, subject, (checkout) => judgeIn(context, checkout, chosen)).catch(
    async (error) => ({ ...(await blameSetup(context, subject, error)), tree }),
  );
  return withStrayHint(context, subject, verdict);
}

/** What the verdict holds for one of the tasks that were checked together. */
export function findingsFor({ taskId }: Task, { tree, commands = [], unproven, verified }: CheckedTree): Findings {
  const own = verified?.[taskId];
  const doubt = unproven ?? own?.unproven;
  return { evidence: { tree, commands: [...commands, ...(own?.commands ?? [])] }, ...(doubt && { unproven: doubt }) };
}

/** Blames the change if `setup` passes without it. Otherwise the environment is broken, and the error is thrown. */
export async function blameSetup(context: Context, subject: Subject, error: unknown): Promise<CheckResult> {
  const { tip, tree, signal } = subject;
  if (!(error instanceof SetupFailure) || tree === tip.tree) throw error;
  await withCheckout(context, { tip, tree: tip.tree, signal }, (checkout) => checkout.enter());
  return { outcome: 'fail', reason: `${error.reason} It passes without this change.`, details: error.details };
}

async function judgeIn(context: Context, checkout: Checkout, subject: CheckSubject): Promise<CheckedTree> {
  const { checks } = context;
  const { which, verify, toLand, isBatch, isBesideAgent, failure } = subject;
  const target = { ...(await checkout.forChecks()), isBatch, isBesideAgent, failure };
  if (subject.inFull) target.changed = undefined;
  let verdict: CheckResult | undefined;
  if (which && toLand === 'no change') verdict = await checks.runOnUnchanged({ ...target, changed: undefined });
  else if (which) verdict = await checks.runProjectChecks(target, which);
  if (verdict && blocksLanding(verdict)) return { ...verdict, tree: checkout.tree };

  const verified: Record<string, CheckResult> = {};
  for (const [index, task] of verify.entries()) {
    // One task's `verify` must not pass on what another's left behind.
    if (index > 0) checkout.clean();
    const own = await checks.runVerify(target, task);
    if (blocksLanding(own)) return { ...own, tree: checkout.tree };
    verified[task.taskId] = own;
  }
  // A tree that a fix has changed is committed and judged again.
  const isFinal = toLand === 'change' && checkout.tree === subject.tree;
  const bar = isFinal
    ? await barInRuns(context, checkout, target, (subject.since ?? subject.tip).tree, verify)
    : undefined;
  return { outcome: 'pass', reason: "The task's verify passed.", ...verdict, tree: checkout.tree, verified, bar };
}

/** A change often fails because it needs a file that its attempt made and git ignores. */
function withStrayHint({ pool, repository }: Context, { task }: Subject, verdict: CheckedTree): CheckedTree {
  if (!task || !blocksLanding(verdict)) return verdict;
  const strays = pool.all().find(({ record }) => record.lastTask === task.taskId)?.record.strays ?? [];
  if (strays.length === 0) return verdict;
  const hint = `git ignores ${namePaths(repository, strays)}, or it was left out, so that is no part of the change.`;
  return { ...verdict, details: `${verdict.details ?? ''}\n\n${hint}`.trim() };
}
