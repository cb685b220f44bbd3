import type { CheckRun } from './run-check.ts';
import type { TestReport } from './test-report.ts';

export type Comparison =
  | { kind: 'excused'; oldFailures: string[] }
  | { kind: 'unproven'; why: string }
  | { kind: 'worse'; why: string; tests?: string[] };

const MOST_NAMED = 10;

/** The tests that passed `before` and no longer do, or that ran before and no longer run. */
export function lostTests(before: TestReport | undefined, after: TestReport | undefined): string[] {
  if (!before) return [];
  const { passed = [], failed = [] } = after ?? {};
  return [...without(before.passed, passed), ...without(before.failed, [...failed, ...passed])];
}

/** Compares two failing runs of a check. `tests` names the failures that are new, where a report does. */
export function compareRuns({ report: before }: CheckRun, { report: after }: CheckRun): Comparison {
  if (!after) {
    return before
      ? { kind: 'worse', why: 'it no longer reports its tests' }
      : { kind: 'unproven', why: 'it gives no JUnit XML or TAP to compare' };
  }
  const fresh = without(after.failed, before?.failed ?? []);
  if (fresh.length > 0) return { kind: 'worse', why: `these failures are new: ${listOf(fresh)}`, tests: fresh };
  if (before && ranThrough(before) && !ranThrough(after)) {
    return { kind: 'worse', why: 'it no longer gets through its tests' };
  }
  if (!before || after.failed.length === 0) return { kind: 'unproven', why: 'no failing test explains it' };
  if (!ranThrough(after)) return { kind: 'unproven', why: 'it does not get through its tests' };
  if (after.passed.length < before.passed.length) return { kind: 'unproven', why: 'fewer tests pass than before' };
  return { kind: 'excused', oldFailures: after.failed };
}

/** A suite that crashes as it loads reports one failure, named after a file, and no pass. */
function ranThrough(report: TestReport): boolean {
  return report.complete && report.passed.length > 0;
}

/** Names may repeat, and each old failure excuses only one. */
function without(names: readonly string[], excused: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const name of excused) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}

function listOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ').replace(/\s+/g, ' ') + more;
}
