import { readOutput } from './reports/read-output.ts';
import type { Suite } from './reports/suite.ts';

/** What a command said about each of its tests. Skipped tests are in neither list, and names may repeat. */
export interface TestReport {
  passed: string[];
  failed: string[];
  /** Those of `failed` that are not tests, such as a file that did not load. They do not count as having run. */
  broken?: string[];
  /** How many tests ran. It is more than the lists hold if a runner only counted those that passed. */
  ran: number;
  /** False if a runner stopped early, or counted failures that it did not name. */
  complete: boolean;
}

/** Reads JUnit XML, TAP or the output of a known test runner. Undefined if the text shows no test. */
export async function parseTestReport(text: string): Promise<TestReport | undefined> {
  return reportOf((await readOutput(text)).suites);
}

export function reportOf(suites: readonly Suite[]): TestReport | undefined {
  const passed = suites.flatMap((suite) => suite.passed);
  const failures = suites.flatMap((suite) => suite.failures);
  const broken = failures.flatMap(({ name, broken }) => (broken ? name : []));
  const ran = suites.reduce((sum, { unnamed }) => sum + unnamed, passed.length + failures.length - broken.length);
  if (ran + broken.length === 0) return undefined;
  const failed = failures.map(({ name }) => name);
  return { passed, failed, ...(broken.length > 0 && { broken }), ran, complete: suites.every((one) => one.complete) };
}
