import { blocksLanding, verifyCommands } from '../../../checks/check-runner.ts';
import type { CheckResult, CheckTarget } from '../../../checks/target.ts';
import { isTestFile } from '../../../checks/weakened-tests.ts';
import type { Landing } from '../../../core/report/verdicts.ts';
import type { Hooks } from '../../../git/branch/hooks.ts';
import { differences } from '../../../git/changes.ts';
import { inProject } from '../../../git/paths.ts';
import { editTree } from '../../../git/trees.ts';
import { type Subject, withCheckout } from '../checkout.ts';
import type { Context } from '../context.ts';
import { blameSetup } from '../judging.ts';
import { type Candidate, refusedLanding } from './candidate.ts';
import { passHooks } from './hook-refusals.ts';

const PROSE = /^\.state\/|\.(md|mdx|rst|adoc)$/i;

/** Runs the user's hooks and the proof on one change alone. Returns undefined if both pass. */
export async function vet(
  context: Context,
  candidate: Candidate,
  subject: Subject,
  hooks: Hooks | undefined,
): Promise<Landing | undefined> {
  try {
    return (
      (hooks && (await passHooks(context, candidate, subject, hooks))) ?? (await prove(context, candidate, subject))
    );
  } catch (error) {
    return refusedLanding(candidate.kept, await blameSetup(context, subject, error));
  }
}

export function mustProve({ config }: Context, { request }: Candidate): boolean {
  return request.task.delegation_details?.prove ?? config.prove;
}

/** The change's tests must fail on the old code. That they pass on the new is for the checks that follow. */
async function prove(context: Context, candidate: Candidate, subject: Subject): Promise<Landing | undefined> {
  const { repository, config } = context;
  const { task, final } = candidate.request;
  const asked = task.delegation_details?.prove;
  if (!mustProve(context, candidate)) return undefined;
  const change = await differences(repository, subject.tip.tree, subject.tree);
  const tests = change.filter(({ path }) => isTestFile(inProject(repository, path), config));
  const code = change.filter((file) => !tests.includes(file) && !PROSE.test(inProject(repository, file.path)));
  // The config's `prove` covers all tasks, so it skips changes with only documents or tests. So does an early step.
  if (!(asked && final) && code.length === 0) return undefined;
  if (tests.every(({ kind }) => kind === 'deleted')) {
    const details = `Add a test that fails without the change. Tests are the files that match ${config.test_files.join(', ')}.`;
    return refusedLanding(candidate.kept, {
      reason: 'The change must be proven, and it adds or changes no test.',
      details,
    });
  }
  const checks = config.checks.filter(({ on_demand }) => !on_demand);
  const testChecks = checks.filter(({ name }) => /test|spec/i.test(name));
  const verifies = verifyCommands(task).length > 0;
  if (checks.length === 0 && !verifies) {
    const details = 'Add a test command under `checks` in .state/config.yaml, or a `verify` to the task.';
    return { kind: 'halted', reason: 'The change must be proven, and no command runs the tests.', details };
  }

  const runTests = async (target: CheckTarget): Promise<CheckResult> => {
    if (testChecks.length === 0 && verifies) return context.checks.runVerify(target, task);
    let verdict: CheckResult = { outcome: 'pass', reason: '' };
    for (const { name } of testChecks.length > 0 ? testChecks : checks) {
      const next = await context.checks.runProjectChecks(target, name);
      if (blocksLanding(next)) return next;
      if (!verdict.unproven) verdict = next;
    }
    return verdict;
  };
  const tree = await editTree(repository, subject.tip.tree, tests);
  const onOldCode = await withCheckout(context, { ...subject, tree }, async (checkout) =>
    runTests(await checkout.forChecks()),
  );
  if (blocksLanding(onOldCode)) return undefined;
  candidate.unproven = onOldCode.unproven;
  if (onOldCode.unproven) return undefined;
  const names = tests.map(({ path }) => inProject(repository, path)).join(', ');
  const details = `With only ${names} changed, the tests still pass. Write one that fails without the rest of the change.`;
  return refusedLanding(candidate.kept, {
    reason: "The change's tests pass on the old code too, so they prove nothing.",
    details,
  });
}
