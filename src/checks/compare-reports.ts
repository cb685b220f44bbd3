import { failurePattern } from '../base/changing-text.ts';
import { headline, plural } from '../base/text.ts';
import { type Complaints, complaintsIn } from './reports/complaints.ts';
import { stableText } from './reports/stable-text.ts';
import { ALL_TESTS, SEPARATOR } from './reports/suite.ts';
import type { CheckRun } from './run-check.ts';
import type { TestReport } from './test-report.ts';

export type Comparison =
  | { kind: 'excused'; oldFailures: string[] }
  | { kind: 'unproven'; why: string }
  | { kind: 'worse'; why: string; tests?: string[] };

const MOST_NAMED = 10;
const MOST_QUOTED = 3;
const FILE_BEFORE_NAME = /^\S+\.\w+( > |::)/;
const NOTHING: TestReport = { passed: [], failed: [], ran: 0, complete: true };

/**
 * The tests that passed `before` and no longer do, or that ran before and no longer run. Where a runner only counts its
 * tests, the list holds a phrase such as "3 of its 40 tests".
 */
export function lostTests(before: TestReport | undefined, after: TestReport | undefined = NOTHING): string[] {
  if (!before) return [];
  const added = without(after.passed, before.passed);
  const passes = withoutMoved(without(before.passed, after.passed), added);
  // Without -v, Go names a package's tests only while they fail.
  const isInPassedPackage = (name: string): boolean => added.includes(parentsOf(name)[0] + SEPARATOR + ALL_TESTS);
  const newFailures = without(after.failed, before.failed);
  const failures = withoutMoved(without(failedTests(before), after.failed), [...added, ...newFailures]).filter(
    (name) => !isInPassedPackage(name),
  );
  const names = [...passes, ...failures];
  const [was, is] = [unnamedIn(before), unnamedIn(after)];
  const phrase = (count: number): string[] =>
    count > 0 ? [`${count < before.ran ? `${count} of ` : ''}its ${plural(before.ran, 'test')}`] : [];

  if (is < was) {
    // A runner may have begun to name the tests that it used to count.
    const named = is === 0 ? added.length : 0;
    return after.ran === 0 ? phrase(before.ran) : [...names, ...phrase(was - is - named)];
  }
  if (is === was) return names;
  // A test that is fixed is counted and no longer named. So is every test of a runner that has stopped naming them.
  return was === 0 ? phrase(names.length - is) : [...passes, ...phrase(failures.length - (is - was))];
}

/** Whether two runs fail in the same tests or, where none is named, with the same output. */
export function isSameFailure(one: CheckRun, other: CheckRun): boolean {
  const symptom = ({ outcome, report, details }: CheckRun): string =>
    [outcome, ...(report?.failed.length ? report.failed.toSorted() : [failurePattern(details)])].join('\n');
  return symptom(one) === symptom(other);
}

/** Compares two failing runs of a check. `tests` names the failures that are new, where a report does. */
export function compareRuns(base: CheckRun, run: CheckRun): Comparison {
  const [{ report: before }, { report: after }] = [base, run];
  const unlessNew = (why: string): Comparison => {
    const fresh = newComplaints(complaintsOf(base), complaintsOf(run));
    return fresh ? { kind: 'worse', why: fresh } : { kind: 'unproven', why };
  };
  if (!after) {
    if (before && before.ran > 0) return { kind: 'worse', why: 'it no longer reports its tests' };
    return unlessNew('it names no tests, and its output shows nothing new');
  }
  const fresh = without(after.failed, before?.failed ?? []);
  if (fresh.length > 0) return { kind: 'worse', why: `these failures are new: ${listOf(fresh)}`, tests: fresh };
  if (before && ranThrough(before) && !ranThrough(after)) {
    return { kind: 'worse', why: 'it no longer gets through its tests' };
  }
  if (!before || after.failed.length === 0) return unlessNew('no failing test explains it');
  if (!ranThrough(after)) return unlessNew('it does not get through its tests');
  if (after.broken) return unlessNew(`these fail outside any test: ${listOf(after.broken)}`);
  if (passesIn(after) < passesIn(before)) return { kind: 'unproven', why: 'fewer tests pass than before' };
  if (run.skipsPackages) {
    const why =
      'it stops at the first package that fails, so give `pnpm -r` the flag --no-bail, give `turbo` --continue, or make each package a check';
    return { kind: 'unproven', why };
  }
  if (run.mayHaveStopped) {
    return { kind: 'unproven', why: 'its failing tests may stop the rest of its command, so make each part a check' };
  }
  return { kind: 'excused', oldFailures: after.failed };
}

function complaintsOf({ complaints, details }: CheckRun): Complaints {
  return complaints ?? complaintsIn(details);
}

function newComplaints(before: Complaints, after: Complaints): string | undefined {
  const fresh = without(after.each, before.each, ({ key }) => key).map(({ text }) => text);
  const risen = after.totals.find(({ count }, index) => count > (before.totals[index]?.count ?? 0));
  if (fresh.length === 0 && risen) fresh.push(risen.text);
  if (fresh.length === 0) return undefined;
  const quoted = fresh.slice(0, MOST_QUOTED).map((text) => `"${headline(text)}"`);
  const more = fresh.length > MOST_QUOTED ? `, and ${plural(fresh.length - MOST_QUOTED, 'more line')}` : '';
  return `this output is new: ${quoted.join(', ')}${more}`;
}

/** A test still runs if one of the `added` names is its own, its own in another file, or that of its subtest. */
function withoutMoved(names: readonly string[], added: readonly string[]): string[] {
  const parents = new Set(added.flatMap(parentsOf));
  const leaves = names.filter((name) => !parents.has(name));
  return without(leaves, added, (name) => stableText(name).replace(FILE_BEFORE_NAME, '$1'));
}

function parentsOf(name: string): string[] {
  const parts = name.split(SEPARATOR);
  return parts.slice(1).map((_part, index) => parts.slice(0, index + 1).join(SEPARATOR));
}

function failedTests({ failed, broken = [] }: TestReport): string[] {
  return without(failed, broken);
}

function passesIn(report: TestReport): number {
  return report.ran - failedTests(report).length;
}

function unnamedIn(report: TestReport): number {
  return passesIn(report) - report.passed.length;
}

/** A suite that crashes as it loads reports one failure, named after a file, and no pass. */
function ranThrough(report: TestReport): boolean {
  return report.complete && passesIn(report) > 0;
}

/** Items may repeat, and each of `others` takes away only one. */
function without<Item>(
  items: readonly Item[],
  others: readonly Item[],
  keyOf = (item: Item): string => stableText(String(item)),
): Item[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  });
}

function listOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ').replace(/\s+/g, ' ') + more;
}
