import type { Check } from '../core/catalog/catalog.ts';
import { runShell } from '../platform/shell.ts';
import { compareReports } from './compare-reports.ts';
import type { PassCache } from './pass-cache.ts';
import { type CheckRun, runCheck } from './run-check.ts';
import type { Judgement, Site } from './site.ts';

/** How many more times a check's `fix` command may run. */
export interface FixBudget {
  left: number;
}

const PASSED: CheckRun = { outcome: 'pass', details: '' };

/** Decides what one of the project's checks says about a change: fixable, flaky, broken, or red already. */
export class CheckJudge {
  readonly #passes: PassCache;
  // Never kept on disk: a database that was down one day must not excuse failures the next.
  readonly #reds = new Map<string, CheckRun>();

  constructor(passes: PassCache) {
    this.#passes = passes;
  }

  async judge(check: Check, site: Site, fixes: FixBudget): Promise<Judgement> {
    const base = site.base?.commit;
    const key = keyOf(check, await site.codeId?.(), base);
    const first = await this.#run(check, site, base, key);
    if (first.outcome !== 'fail') return verdictOf(check, first);
    if (await this.#fix(check, site, fixes)) {
      return { outcome: 'pass', reason: `The check "${check.name}" passed after its fix command.`, fixed: true };
    }

    const second = await runCheck(check, site, base);
    if (second.outcome === 'pass') {
      const reason = `The check "${check.name}" is flaky: it failed, and then passed on the same code.`;
      return { outcome: 'flaky', reason, details: first.details };
    }
    if (second.outcome !== 'fail' || !site.base) return verdictOf(check, second);

    const before = await this.#atBase(check, site.base);
    if (before.outcome === 'stopped') return verdictOf(check, before);
    if (before.outcome === 'pass') return verdictOf(check, second);
    const verdict = againstRedBase(check, before, first, second);
    // If this code lands, it is the next change's base.
    if (key !== undefined && verdict.outcome === 'pass') this.#reds.set(key, second);
    return verdict;
  }

  /** How the check stands on code with no change in it. Red means red twice. */
  async baseline(check: Check, site: Site, commit: string | undefined, codeId: string | undefined): Promise<CheckRun> {
    const key = keyOf(check, codeId, commit);
    let run = await this.#run(check, site, commit, key);
    if (run.outcome === 'fail') run = await this.#run(check, site, commit, key);
    if (key !== undefined && (run.outcome === 'fail' || run.outcome === 'timeout')) this.#reds.set(key, run);
    return run;
  }

  async #atBase(check: Check, base: NonNullable<Site['base']>): Promise<CheckRun> {
    const key = keyOf(check, base.codeId, base.commit);
    if (this.#passes.has(key)) return PASSED;
    return this.#reds.get(key ?? '') ?? base.visit((site) => this.baseline(check, site, base.commit, base.codeId));
  }

  async #run(check: Check, site: Site, base: string | undefined, key: string | undefined): Promise<CheckRun> {
    if (this.#passes.has(key)) return PASSED;
    const run = await runCheck(check, site, base);
    if (run.outcome === 'pass') this.#passes.add(key);
    return run;
  }

  /** Whether the `fix` command turned the check green. If not, what it changed is rolled back where that can be. */
  async #fix(check: Check, site: Site, fixes: FixBudget): Promise<boolean> {
    if (check.fix === undefined || fixes.left === 0) return false;
    const base = site.base?.commit;
    const options = { cwd: site.folder, timeoutSeconds: check.timeout, env: { TASKBUS_BASE: base } };
    const checkpoint = await site.checkpoint?.();
    let codeId = await site.codeId?.();
    while (fixes.left > 0) {
      fixes.left--;
      // Its exit code says little: a linter that mends nine faults of ten exits with 1.
      const { exitCode } = await runShell(check.fix, { ...options, signal: site.signal });
      const previous = codeId;
      codeId = await site.codeId?.();
      if (exitCode === undefined || (codeId !== undefined && codeId === previous)) break;
      const { outcome } = await this.#run(check, site, base, keyOf(check, codeId, base));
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

function verdictOf({ name, timeout }: Check, { outcome, details }: CheckRun): Judgement {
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

function againstRedBase({ name }: Check, before: CheckRun, first: CheckRun, second: CheckRun): Judgement {
  const once = compareReports(before.report, first.report);
  const again = compareReports(before.report, second.report);
  if (once.kind === 'worse' && again.kind === 'worse') {
    const reason = `The check "${name}" was red before the change, but ${again.why}.`;
    return { outcome: 'fail', reason, details: second.details };
  }
  const best = again.kind === 'worse' ? once : again;
  const reason =
    best.kind === 'excused'
      ? `The check "${name}" is red only from tests that failed before the change (${best.oldFailures}).`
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
