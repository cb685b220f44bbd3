import { blocksLanding, verifyCommands } from '../../checks/check-runner.ts';
import type { CheckResult } from '../../checks/target.ts';
import type { Task } from '../../generated/formats.ts';
import type { Tip } from '../../git/head.ts';
import { namePaths } from '../../git/paths.ts';
import { SetupFailure } from '../../git/worktree/setup.ts';
import { type Subject, withCheckout, withTipCheckout } from './checkout.ts';
import type { Context } from './context.ts';

export interface CheckSubject extends Subject {
  /** `all`, a check's name, or undefined for none of the project's checks. */
  which: string | undefined;
  verify: readonly Task[];
}

/** The verdict is about `tree`, which differs from the subject's if a `fix` command helped. */
export type CheckedTree = CheckResult & { tree: string; checks?: string };

/** Runs the checks on another machine, in place of `judge`. */
export interface RemoteChecks {
  /** Says why they cannot be used here, with the remedy. */
  obstacle(): string | undefined;
  judge(context: Context, subject: CheckSubject): Promise<CheckedTree>;
}

/** Runs the project's checks and then each `verify`. With nothing to run, it touches no worktree. */
export async function judge(context: Context, subject: CheckSubject): Promise<CheckedTree> {
  const { checks, config } = context;
  const { which, tree } = subject;
  const verifying = subject.verify.filter((task) => verifyCommands(task).length > 0);
  const checking = config.checks.some(({ name, on_demand }) => (which === 'all' ? !on_demand : name === which));
  if (!checking && verifying.length === 0) {
    const reason = which === 'all' || !which ? 'No check is configured.' : `No check named "${which}" is configured.`;
    return { outcome: 'skipped', reason, tree };
  }
  if (context.remoteChecks) return context.remoteChecks.judge(context, subject);
  const judged = withCheckout(context, subject, async (checkout, strays): Promise<CheckedTree> => {
    const target = await checkout.forChecks();
    let verdict: CheckResult | undefined = checking ? await checks.runProjectChecks(target, which) : undefined;
    const checksReason = verdict?.reason;
    for (const [index, task] of verifying.entries()) {
      if (verdict && blocksLanding(verdict)) break;
      if (index > 0 || verdict?.fixed) await checkout.restore();
      const own = await checks.runVerify(target, task);
      if (!verdict || blocksLanding(own)) verdict = own;
    }
    if (verdict && blocksLanding(verdict) && strays.length > 0) {
      const hint = `git ignores ${namePaths(context.repository, strays)}, so that is no part of the change.`;
      verdict = { ...verdict, details: `${verdict.details ?? ''}\n\n${hint}`.trim() };
    }
    return { outcome: 'pass', reason: '', ...verdict, tree: checkout.tree, checks: checksReason };
  });
  return judged.catch(async (error) => ({ ...(await blameSetup(context, subject, error)), tree }));
}

/** The names of the project's checks that fail with no change at all. */
export async function redChecksAt(context: Context, tip: Tip, signal: AbortSignal): Promise<string[]> {
  const { config, checks } = context;
  if (!config.setup?.trim() && config.checks.every(({ on_demand }) => on_demand)) return [];
  return withTipCheckout(context, tip, signal, (target) => checks.recordBaseline(target));
}

/** Blames the change if `setup` passes without it. Otherwise the environment is broken, and the error is thrown. */
export async function blameSetup(context: Context, subject: Subject, error: unknown): Promise<CheckResult> {
  if (!(error instanceof SetupFailure) || subject.tree === subject.tip.tree) throw error;
  await withTipCheckout(context, subject.tip, subject.signal, async () => {});
  return { outcome: 'fail', reason: `${error.reason} It passes without this change.`, details: error.details };
}
