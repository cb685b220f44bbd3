import { someOf } from '../../base/text.ts';
import { blocksLanding, verifyCommands } from '../../checks/check-runner.ts';
import { appliesTo, type RoomRun } from '../../checks/check-runs.ts';
import { compareRuns, lostTests } from '../../checks/compare-reports.ts';
import { editedInlineTests, mayHoldInlineTests } from '../../checks/harness/inline-tests.ts';
import type { CheckTarget } from '../../checks/target.ts';
import type { TestReport } from '../../checks/test-report.ts';
import { isTestFile, weakenedTests } from '../../checks/weakened-tests.ts';
import type { Check } from '../../core/catalog/catalog.ts';
import type { Task } from '../../generated/formats.ts';
import { differences, readTexts, SUBMODULE_MODE } from '../../git/changes.ts';
import { tryGit } from '../../git/git.ts';
import { inProject } from '../../git/paths.ts';
import type { Patch } from '../../git/trees.ts';
import { SetupFailure } from '../../git/worktree/setup.ts';
import type { Checkout } from './checkout.ts';
import type { Context } from './context.ts';
import { type OldHarness, oldHarnessOf } from './old-harness.ts';

const COVERAGE_SHORTFALL = /coverage.*(threshold|less than|not reached|not met)|threshold.*not met/i;

/** What a change did to the tests that it is held to. */
export interface Bar {
  /** The files with tests or their configuration that it changed, relative to the project. */
  files: string[];
  /** The old tests that no longer pass or run. */
  tests: string[];
  /** One sentence for each way in which the bar has moved. With none, nothing was lowered. */
  moves: string[];
  /** The output of the commands that fail under the old harness. */
  outputs: string[];
}

export function joinBars(bars: readonly (Partial<Bar> | undefined)[]): Bar {
  const all = (key: keyof Bar): string[] => [...new Set(bars.flatMap((bar) => bar?.[key] ?? []))];
  return { files: all('files'), tests: all('tests'), moves: all('moves'), outputs: all('outputs') };
}

/** Finds what the diff alone shows: deleted test files, new skips, silenced linters, and edits to tests in source files. */
export async function barInDiff(context: Context, patch: Patch): Promise<Bar> {
  const { changes } = await context.inspector.inspect(patch);
  const weakened = weakenedTests(changes, context.config);
  const inline = await editedInSource(context, patch);
  return joinBars([
    ...weakened.map(({ path, sentence }) => ({ files: [path], moves: [sentence] })),
    ...inline.map(({ path, name }) => ({ files: [path], moves: [`${path} edits or removes a test: ${name}.`] })),
  ]);
}

/** Finds what only running shows. The checks and each task's `verify` have passed on the checkout's tree. */
export async function barInRuns(
  context: Context,
  checkout: Checkout,
  target: CheckTarget,
  base: string,
  tasks: readonly Task[],
): Promise<Bar> {
  const { runs } = context.checks;
  const latest = new Map<Check, RoomRun>();
  const bars: Partial<Bar>[] = [];
  for (const check of context.config.checks.filter((one) => appliesTo(one, target))) {
    const run = await runs.settled(check, target);
    latest.set(check, run);
    bars.push(...againstBase(check, await runs.reportAtBase(check, target), run));
  }

  const old = await oldHarnessOf(context, base, checkout.tree, tasks.flatMap(verifyCommands));
  for (const tree of old?.trees ?? []) {
    const moved = checkout.visit({ tree }, async (visited) => {
      const oldTarget = { ...visited, changed: target.changed };
      for (const [check, run] of latest) bars.push(compare(check, run, await runs.settled(check, oldTarget), old));
      for (const task of tasks) bars.push(await verifyUnder(context, task, oldTarget, old));
    });
    await moved.catch((error) => {
      if (!(error instanceof SetupFailure)) throw error;
      bars.push({ moves: ['`setup` fails with the old scripts and settings.'], outputs: [error.details] });
    });
  }
  // The old tests may have failed only because an outage began after the new ones had passed.
  if (target.base && !context.keepGoing && bars.some(({ outputs }) => outputs?.length))
    for (const check of latest.keys()) await context.checks.base.rerun(check, target.base, target.signal);
  return joinBars([{ files: old?.files }, ...bars]);
}

function againstBase({ name }: Check, before: TestReport | undefined, { outcome, report }: RoomRun): Partial<Bar>[] {
  const hidden = (outcome === 'pass' && report?.failed.filter((test) => !before?.failed.includes(test))) || [];
  const lost = lostTests(before, report).filter((test) => !hidden.includes(test));
  return [
    { tests: hidden, moves: [`The check "${name}" exits with 0 although these fail: ${someOf(hidden)}.`] },
    { tests: lost, moves: [`The check "${name}" no longer runs ${someOf(lost.map((test) => `"${test}"`))}.`] },
  ].filter(({ tests }) => tests.length > 0);
}

/** The old run is held against the new one and not against the base, or emptying a red test would pass for fixing it. */
function compare({ name }: Check, latest: RoomRun, old: RoomRun, harness: OldHarness | undefined): Partial<Bar> {
  const rewritten = old.edited?.filter((path) => harness?.files.includes(path) && !latest.edited?.includes(path)) ?? [];
  if (rewritten.length > 0) return { moves: [`The check "${name}" rewrites the old ${someOf(rewritten)}.`] };
  if (old.outcome === 'pass') return {};
  const comparison = latest.outcome === 'fail' && old.outcome === 'fail' ? compareRuns(latest, old) : undefined;
  if (comparison && comparison.kind !== 'worse') return {};
  const { report } = old;
  const tests = comparison?.tests ?? report?.failed ?? [];
  // The old tests cannot be expected to cover the new code.
  const lacksCoverage = report?.complete && tests.length === 0 && COVERAGE_SHORTFALL.test(old.details);
  if (lacksCoverage && harness?.onlyTests) return {};
  const which = tests.length > 0 ? `: ${someOf(tests)}` : '';
  const move = `The check "${name}" fails with the old ${someOf(harness?.files ?? [])}${which}.`;
  return { tests, moves: [move], outputs: [old.details] };
}

async function verifyUnder(
  { checks }: Context,
  task: Task,
  target: CheckTarget,
  harness: OldHarness | undefined,
): Promise<Partial<Bar>> {
  const verdict = await checks.runVerify(target, task);
  if (!blocksLanding(verdict)) return {};
  const { failedTests: tests = [], details = '' } = verdict;
  if (tests.length === 0 && harness?.onlyTests) {
    // A `verify` that fails at the base too may only be asking for a test that the change adds.
    const before = await target.base?.visit((base) => checks.runVerify(base, task));
    target.room?.clean();
    if (before && blocksLanding(before)) return {};
  }
  return {
    tests,
    moves: [`The task's verify fails with the old ${someOf(harness?.files ?? [])}.`],
    outputs: [details],
  };
}

async function editedInSource(context: Context, patch: Patch): Promise<{ path: string; name: string }[]> {
  const { repository, config, inspector } = context;
  const hints = />>>|import\.meta\.vitest/;
  const suspects = (await inspector.inspect(patch)).changes
    .filter(({ path }) => mayHoldInlineTests(path) && !isTestFile(path, config))
    .filter(({ path, kind, content, addedLines, removedLines }) => {
      const isUnread = kind === 'modified' && content === undefined;
      return (
        path.endsWith('.rs') ||
        isUnread ||
        [content ?? '', ...addedLines, ...removedLines].some((text) => hints.test(text))
      );
    });
  if (suspects.every(({ kind }) => kind === 'added')) return [];

  const paths = new Set(suspects.map(({ path }) => path));
  const change = (await differences(repository, patch.base, patch.tree)).filter(
    ({ path, mode, before }) => paths.has(inProject(repository, path)) && ![mode, before.mode].includes(SUBMODULE_MODE),
  );
  const [before, after, doctest] = await Promise.all([
    readTexts(
      repository,
      change.flatMap((one) => (one.kind === 'added' ? [] : one.before)),
      Infinity,
    ),
    readTexts(
      repository,
      change.filter(({ kind }) => kind !== 'deleted'),
      Infinity,
    ),
    tryGit(repository.top, ['grep', '-qI', 'doctest', patch.base]),
  ]);
  const texts = change.map(({ path }) => ({
    path: inProject(repository, path),
    before: before.get(path) ?? '',
    after: after.get(path) ?? '',
  }));
  // An example in a docstring is a test only in a project that runs them.
  return editedInlineTests(texts, doctest.exitCode === 0 || config.checks.some(({ run }) => run.includes('doctest')));
}
