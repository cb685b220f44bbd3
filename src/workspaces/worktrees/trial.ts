import type { Diagnosis } from '../../base/diagnosis.ts';
import { fine } from '../../base/diagnosis.ts';
import { TaskbusError } from '../../base/problem.ts';
import { endOfRun } from '../../checks/base-checks.ts';
import { compareRuns } from '../../checks/compare-reports.ts';
import type { CheckRun } from '../../checks/run-check.ts';
import { asBase } from '../../checks/target.ts';
import type { Check } from '../../core/catalog/catalog.ts';
import type { Task } from '../../generated/formats.ts';
import { findHooks } from '../../git/branch/hooks.ts';
import { despiteOtherGit } from '../../git/pruning.ts';
import { missingFilters } from '../../git/worktree/filters.ts';
import { timed } from '../phases.ts';
import { withCheckout } from './checkout.ts';
import type { Context } from './context.ts';
import { tryHooks } from './landing/hook-refusals.ts';

export type TrialFinding = Diagnosis & {
  /** What a run throws for this, if it is an error. */
  cause?: TaskbusError;
};

/**
 * Tries in a worktree what every task would meet: `setup`, the checks, and a commit through the hooks. `task` lends its
 * commit message. `thorough` prepares the worktree even if nothing would run in it. `onSetUp` is called before the checks,
 * unless one of them has stopped an earlier run.
 */
export async function tryWorktree(
  context: Context,
  report: (finding: TrialFinding) => void,
  { task, thorough, onSetUp }: { task?: Task; thorough?: boolean; onSetUp?(): void } = {},
): Promise<void> {
  const { repository, config, disposed: signal } = context;
  const { tip } = await context.branch.read();
  const subject = { tip, tree: tip.tree, signal };
  const step = async (topic: Diagnosis['topic'], work: () => Promise<Diagnosis | undefined>): Promise<boolean> => {
    let finding: TrialFinding | undefined;
    try {
      finding = await despiteOtherGit(repository, work);
    } catch (cause) {
      if (!(cause instanceof TaskbusError) || signal.aborted) throw cause;
      const [text = '', ...output] = cause.problems[0]?.message.split('\n') ?? [];
      const { remedy } = cause.problems[0] ?? {};
      finding = { topic, state: 'error', text, output: output.join('\n') || undefined, remedy, cause };
    }
    if (finding) report(finding);
    return finding?.state !== 'error';
  };

  for (const { lack, remedy } of await missingFilters(repository)) {
    const text = `This clone has ${lack}, so tasks can neither read nor change the files that need it.`;
    report({ topic: 'git', state: 'warning', text, remedy });
  }

  // This machine may lack what the checks need, and a remote one finds out for itself what was red before.
  const isHere = !context.remoteChecks;
  const checks = config.checks.filter(({ on_demand }) => isHere && !on_demand);
  const setup = isHere && config.setup?.trim();
  const isUsable =
    !(thorough || setup || checks.length > 0) ||
    (await withCheckout(context, subject, async (checkout) => {
      // A broken `setup` must stop the run before anything is spent, even if every pass is cached.
      const enter = async () => checkout.enter().then(() => (setup ? fine('checks', 'setup passes.') : undefined));
      if ((thorough || setup) && !(await step('checks', enter))) return false;
      const base = asBase({ ...(await checkout.forChecks()), changed: undefined });
      if (!context.checks.base.hasDoubts(checks, base)) onSetUp?.();
      const run = (check: Check): Promise<CheckRun> => {
        const isKnown = context.checks.runs.rememberedAt(check, base) && !context.checks.base.mustRerun(check, base);
        const onPhase = isKnown ? undefined : context.onPhase;
        return timed(onPhase, { phase: 'base', name: check.name }, () => context.checks.base.run(check, base, signal));
      };
      let passed = true;
      for (const check of checks)
        passed = (await step('checks', async () => findingOf(check, await run(check)))) && passed;
      return passed;
    }));

  const hooks = isUsable && !context.keepGoing && (await findHooks(repository));
  if (hooks)
    await step('git', () =>
      tryHooks(context, subject, hooks, task).then(() =>
        fine('git', `A commit passes your hooks: ${hooks.names.join(', ')}.`),
      ),
    );
}

export function lacksProgram(output: string): boolean {
  return output.endsWith('(exit code 127)');
}

export function findingOf({ name, timeout }: Check, run: CheckRun): Diagnosis {
  if (run.outcome === 'pass') return fine('checks', `${name} passes.`);
  const finding = { topic: 'checks', state: 'warning', output: endOfRun(run) } as const;
  if (run.outcome === 'timeout') {
    const remedy = `See that it ends by itself and watches no files, or raise checks.${name}.timeout.`;
    return { ...finding, text: `${name} did not end in ${timeout} s.`, remedy };
  }
  if (lacksProgram(run.details)) {
    const remedy = `Install it, have \`setup\` install it, or fix checks.${name} in .state/config.yaml. Until then no task is proven.`;
    return { ...finding, text: `${name} needs a program that is not there.`, remedy };
  }
  const excuse = compareRuns(run, run);
  const meanwhile =
    excuse.kind === 'excused'
      ? 'These failures will be excused.'
      : `While it does, no task is proven: ${run.report ? excuse.why : 'it names no tests to excuse'}.`;
  const remedy = `${meanwhile} To have it fixed first: taskbus run "make the checks pass"`;
  return { ...finding, text: `${name} fails before any task has changed anything.`, remedy };
}
