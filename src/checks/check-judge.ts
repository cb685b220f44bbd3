import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../core/catalog/catalog.ts';
import { runShell } from '../platform/shell.ts';
import { compareRuns } from './compare-reports.ts';
import { type CheckRun, runCheck } from './run-check.ts';
import type { CheckResult, CheckTarget } from './target.ts';

/** How many more times a check's `fix` command may run. */
export interface FixBudget {
  left: number;
}

const PASSED: CheckRun = { outcome: 'pass', details: '' };

/** Runs one check on a change, and decides whether a failure is fixable, flaky, new, or was there before. */
export class CheckJudge {
  readonly #passes: PassCache;
  // Failures stay in memory only: a database that was down yesterday must not excuse today's failures.
  readonly #baseFailures = new Map<string, CheckRun>();

  constructor(passes: PassCache) {
    this.#passes = passes;
  }

  async judge(check: Check, target: CheckTarget, fixes: FixBudget): Promise<CheckResult> {
    const base = target.base?.commit;
    const key = keyOf(check, await target.codeId?.(), base);
    const first = await this.#run(check, target, base, key);
    if (first.outcome !== 'fail') return verdictOf(check, first);
    if (await this.#fix(check, target, fixes)) {
      return { outcome: 'pass', reason: `The check "${check.name}" passed after its fix command.`, fixed: true };
    }

    const second = await runCheck(check, target, base);
    if (second.outcome === 'pass') {
      const reason = `The check "${check.name}" is flaky: it failed, and then passed on the same code.`;
      return { outcome: 'flaky', reason, details: first.details };
    }
    if (second.outcome !== 'fail' || !target.base) return verdictOf(check, second);

    const before = await this.#atBase(check, target.base);
    if (before.outcome === 'stopped') return verdictOf(check, before);
    if (before.outcome === 'pass') return verdictOf(check, second);
    const verdict = againstRedBase(check, before, first, second);
    // Remember the failure, because this code becomes the next change's base if it lands.
    if (key !== undefined && verdict.outcome === 'pass') this.#baseFailures.set(key, second);
    return verdict;
  }

  /** Runs the check on unchanged code. It counts as failing only if it fails twice. */
  async baseline(
    check: Check,
    target: CheckTarget,
    commit: string | undefined,
    codeId: string | undefined,
  ): Promise<CheckRun> {
    const key = keyOf(check, codeId, commit);
    let run = await this.#run(check, target, commit, key);
    if (run.outcome === 'fail') run = await this.#run(check, target, commit, key);
    if (key !== undefined && (run.outcome === 'fail' || run.outcome === 'timeout')) this.#baseFailures.set(key, run);
    return run;
  }

  async #atBase(check: Check, base: NonNullable<CheckTarget['base']>): Promise<CheckRun> {
    const key = keyOf(check, base.codeId, base.commit);
    if (this.#passes.has(key)) return PASSED;
    return (
      this.#baseFailures.get(key ?? '') ??
      base.visit((target) => this.baseline(check, target, base.commit, base.codeId))
    );
  }

  async #run(check: Check, target: CheckTarget, base: string | undefined, key: string | undefined): Promise<CheckRun> {
    if (this.#passes.has(key)) return PASSED;
    const run = await runCheck(check, target, base);
    if (run.outcome === 'pass') this.#passes.add(key);
    return run;
  }

  /**
   * Runs the `fix` command and returns whether the check now passes. Otherwise its edits are rolled back if possible.
   */
  async #fix(check: Check, target: CheckTarget, fixes: FixBudget): Promise<boolean> {
    if (check.fix === undefined || fixes.left === 0) return false;
    const base = target.base?.commit;
    const options = { cwd: target.folder, timeoutSeconds: check.timeout, env: { TASKBUS_BASE: base } };
    const checkpoint = await target.checkpoint?.();
    let codeId = await target.codeId?.();
    while (fixes.left > 0) {
      fixes.left--;
      // The exit code is ignored, because a linter that fixes nine errors out of ten still exits with 1.
      const { exitCode } = await runShell(check.fix, { ...options, signal: target.signal });
      const previous = codeId;
      codeId = await target.codeId?.();
      if (exitCode === undefined || (codeId !== undefined && codeId === previous)) break;
      const { outcome } = await this.#run(check, target, base, keyOf(check, codeId, base));
      if (outcome === 'pass') return true;
      if (outcome !== 'fail') break;
    }
    await checkpoint?.rollBack();
    return false;
  }
}

/** A command that mentions the base may check only what has changed since, so its pass holds for that base alone. */
function keyOf(check: Check, codeId: string | undefined, base: string | undefined): string | undefined {
  if (codeId === undefined) return undefined;
  return JSON.stringify([codeId, check.run, check.run.includes('TASKBUS_BASE') ? base : undefined]);
}

function verdictOf({ name, timeout }: Check, { outcome, details }: CheckRun): CheckResult {
  switch (outcome) {
    case 'pass':
      return { outcome, reason: `The check "${name}" passed.` };
    case 'fail':
      return { outcome, reason: `The check "${name}" failed.`, details };
    case 'timeout':
      return { outcome, reason: `The check "${name}" timed out after ${timeout} s.`, details };
    case 'stopped':
      return { outcome: 'fail', reason: `The check "${name}" was stopped.` };
  }
}

function againstRedBase({ name }: Check, before: CheckRun, first: CheckRun, second: CheckRun): CheckResult {
  const once = compareRuns(before, first);
  const again = compareRuns(before, second);
  if (once.kind === 'worse' && again.kind === 'worse') {
    const reason = `The check "${name}" was red before the change, but ${again.why}.`;
    return { outcome: 'fail', reason, details: second.details };
  }
  const best = again.kind === 'worse' ? once : again;
  const reason =
    best.kind === 'excused'
      ? `The check "${name}" is red only from tests that failed before the change (${best.oldFailures.length}).`
      : `The check "${name}" was red before the change and still is; ${best.why}.`;
  const unproven = best.kind === 'unproven' ? { unproven: reason } : {};
  if (once.kind !== 'worse' && again.kind !== 'worse') return { outcome: 'pass', reason, ...unproven };
  return {
    outcome: 'flaky',
    reason: `The check "${name}" is flaky: only one of two runs on the same code was worse than before the change.`,
    details: (once.kind === 'worse' ? first : second).details,
    ...unproven,
  };
}

/**
 * Records which commands passed on which code. Each pass is an empty file, so a crash cannot leave one half written.
 */
export class PassCache {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  has(key: string | undefined): boolean {
    return key !== undefined && existsSync(this.#fileOf(key));
  }

  add(key: string | undefined): void {
    if (key === undefined) return;
    try {
      mkdirSync(this.#folder, { recursive: true });
      writeFileSync(this.#fileOf(key), '');
    } catch {
      // Failing to cache a pass only costs one more run.
    }
  }

  #fileOf(key: string): string {
    return join(this.#folder, createHash('sha256').update(key).digest('hex'));
  }
}
