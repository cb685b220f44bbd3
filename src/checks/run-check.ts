import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Check } from '../core/catalog/catalog.ts';
import { BoundedOutput } from '../platform/bounded-output.ts';
import { readIfPresent } from '../platform/files.ts';
import { runShell, type ShellResult } from '../platform/shell.ts';
import type { CheckTarget } from './target.ts';
import { parseTestReport, type TestReport } from './test-report.ts';

export interface CheckRun {
  outcome: 'pass' | 'fail' | 'timeout' | 'stopped';
  /** The command and its output, which the next attempt's brief quotes. */
  details: string;

  report?: TestReport;
}

const MOST_REPORTED = 32 * 2 ** 20;
const MOST_DETAILS = 8000;

export async function runCheck(check: Check, target: CheckTarget, base: string | undefined): Promise<CheckRun> {
  const reportFile = check.report === undefined ? undefined : resolve(target.folder, check.report);
  const earlier = reportFile && stampOf(reportFile);
  const result = await runShell(check.run, {
    cwd: target.folder,
    timeoutSeconds: check.timeout,
    env: { TASKBUS_BASE: base },
    signal: target.signal,
    mostCharacters: MOST_REPORTED,
  });
  const run = describeRun(check.run, result, target.signal);
  if (run.outcome !== 'fail' && run.outcome !== 'pass') return run;

  // An unchanged report file comes from an earlier run, and says nothing about this code.
  const written = reportFile && stampOf(reportFile) !== earlier ? await readReport(reportFile) : undefined;
  const report = written ?? (await parseTestReport(result.output));
  return { ...run, report: report && withoutFolder(report, target.folder) };
}

export function describeRun(command: string, result: ShellResult, signal: AbortSignal): CheckRun {
  if (result.exitCode === 0) return { outcome: 'pass', details: '' };
  const output = new BoundedOutput(MOST_DETAILS);
  output.add(result.output.trimEnd());
  const ending = result.exitCode === undefined ? 'it did not finish' : `exit code ${result.exitCode}`;
  const details = [`$ ${command}`, output.text(), `(${ending})`].filter(Boolean).join('\n');
  if (signal.aborted) return { outcome: 'stopped', details };
  return { outcome: result.timedOut ? 'timeout' : 'fail', details };
}

function stampOf(file: string): string | undefined {
  try {
    const { ino, size, mtimeNs } = statSync(file, { bigint: true });
    return `${ino}:${size}:${mtimeNs}`;
  } catch {
    return undefined;
  }
}

async function readReport(file: string): Promise<TestReport | undefined> {
  try {
    return await parseTestReport(readIfPresent(file, MOST_REPORTED)?.toString() ?? '');
  } catch {
    return undefined;
  }
}

/** Some suites name a test by its file's absolute path, and the base is checked in another folder. */
function withoutFolder(report: TestReport, folder: string): TestReport {
  const real = realpathSync(folder);
  const shorten = (name: string): string => name.replaceAll(real, '.').replaceAll(folder, '.');
  return { ...report, passed: report.passed.map(shorten), failed: report.failed.map(shorten) };
}
