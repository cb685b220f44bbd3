import { someOf } from '../base/text.ts';
import type { Check } from '../core/catalog/catalog.ts';
import { MOST_NAMED_TESTS } from '../core/report/proof.ts';
import type { CommandEvidence } from '../generated/formats.ts';
import { runShell } from '../platform/shell.ts';
import type { BaseChecks } from './base-checks.ts';
import type { CheckRuns, RoomRun } from './check-runs.ts';
import { deservesRerun } from './check-runs.ts';
import { type Comparison, compareRuns, isSameFailure } from './compare-reports.ts';
import type { BatchFailure, CheckResult, CheckTarget } from './target.ts';
import { asBase } from './target.ts';

/** How many more times a check, or its `fix` command, may change the code. */
export interface FixBudget {
  left: number;
}

/** Runs one check on a change, and decides whether a failure is fixable, flaky, new, or was there before. */
export class CheckJudge {
  readonly #runs: CheckRuns;
  readonly #base: BaseChecks;
  readonly #notice: (text: string) => void;
  #explaining = 0;
  /** These commands change tracked files on every run, so keeping their edits leads nowhere. */
  readonly #restless = new Set<string>();

  constructor(runs: CheckRuns, base: BaseChecks, notice: (text: string) => void) {
    this.#runs = runs;
    this.#base = base;
    this.#notice = notice;
  }

  /** Whether a check has failed, and it is not known yet if the change is to blame. */
  get isInDoubt(): boolean {
    return this.#explaining > 0;
  }

  async judge(check: Check, target: CheckTarget, fixes: FixBudget): Promise<CheckResult> {
    const { failure, isBatch, isBesideAgent, base } = target;
    const known = failure?.command === check.run && failure.codeId === (await target.codeId?.()) ? failure : undefined;
    const { run, fixed } = known ? { run: known.run } : await this.#runUntilUnchanged(check, target, fixes);
    if (run.outcome === 'pass' || run.outcome === 'stopped')
      return { ...verdictOf(check, run), ...(fixed && { fixed }) };
    const ran = known?.ran ?? [...(target.room?.ran ?? [])];
    if (isBesideAgent || (isBatch && base && this.#runs.rememberedAt(check, base)?.outcome === 'pass')) {
      const seen = { command: check.run, codeId: await target.codeId?.(), ran, seenAt: Date.now() };
      return { ...verdictOf(check, run), failure: { ...seen, run: isBesideAgent ? { ...run, beside: true } : run } };
    }
    this.#explaining++;
    try {
      return {
        ...(await this.#explain(check, target, fixes, { run, ran, seenAt: known?.seenAt })),
        ...(fixed && { fixed }),
      };
    } finally {
      this.#explaining--;
    }
  }

  /** Judges code that has no change in it, where no failure is the task's fault. */
  async judgeUnchanged(check: Check, target: CheckTarget): Promise<CheckResult> {
    const run = await this.#base.run(check, asBase(target), target.signal);
    if (run.outcome === 'pass' || run.outcome === 'stopped') return verdictOf(check, run);
    const hangs = { kind: 'unproven', why: `it times out after ${check.timeout} s` } as const;
    return stillRed(check, run, run.outcome === 'timeout' ? hangs : compareRuns(run, run));
  }

  /** A run that changes tracked files has not passed the code that it began with, so its edits join the change. */
  async #runUntilUnchanged(
    check: Check,
    target: CheckTarget,
    fixes: FixBudget,
  ): Promise<{ run: RoomRun; fixed?: true }> {
    const checkpoint = await target.checkpoint?.();
    const first = await this.#runs.first(check, target);
    if (!first.edited || this.#restless.has(check.run)) return { run: first };
    for (let run = first; run.keep?.(); ) {
      if (fixes.left-- <= 0) {
        this.#restless.add(check.run);
        break;
      }
      run = await this.#runs.first(check, target);
      if (!run.edited) return { run, fixed: true };
    }
    await checkpoint?.rollBack();
    return { run: first };
  }

  async #explain(
    check: Check,
    target: CheckTarget,
    fixes: FixBudget,
    { run: first, ran, seenAt }: Pick<BatchFailure, 'run' | 'ran'> & { seenAt?: number },
  ): Promise<CheckResult> {
    const fixedRun = first.outcome === 'fail' && (await this.#fix(check, target, fixes));
    if (fixedRun) {
      const reason = `The check "${check.name}" passed after its fix command.`;
      return { ...verdictOf(check, fixedRun), reason, fixed: true };
    }

    const second = deservesRerun(first) ? await this.#runs.again(check, target) : first;
    if (second.outcome === 'pass') {
      // The first run lacked what an earlier check builds, which is no fault of this one.
      if ([...(target.room?.ran ?? [])].some((command) => !ran.includes(command))) return verdictOf(check, second);
      if (first.beside) {
        this.#runs.exclusive.add(check.run);
        this.#notice(
          `The check "${check.name}" failed beside another check or a judge, and passed alone, so it now runs alone. ` +
            `Have it use TASKBUS_PORT and TASKBUS_SLOT, or set checks.${check.name}.exclusive to true.`,
        );
        return verdictOf(check, second);
      }
      const reason = `The check "${check.name}" is flaky: it failed, and then passed on the same code.`;
      return { ...verdictOf(check, second, 'flaky'), outcome: 'flaky', reason, details: first.details };
    }
    const { base, signal } = target;
    if (second.outcome === 'stopped') return verdictOf(check, second);
    if (!base) return { ...verdictOf(check, second), symptom: second.details };

    const against = (before: RoomRun): CheckResult => {
      if (before.outcome === 'stopped') return verdictOf(check, before);
      const isNew = before.outcome === 'pass' || second.outcome === 'timeout';
      return isNew ? verdictOf(check, second) : againstRedBase(check, before, first, second);
    };
    const remembered = this.#runs.rememberedAt(check, base);
    // A pass between two like failures rules an outage out, as a rerun of the base would.
    const isRuledOut = seenAt !== undefined && this.#runs.hasPassedSince(check, seenAt) && isSameFailure(first, second);
    const mustRerun = remembered !== undefined && !isRuledOut && against(remembered).outcome === second.outcome;
    const verdict = against(await this.#base[mustRerun ? 'rerun' : 'run'](check, base, signal));
    // This code becomes the next change's base if it lands.
    if (verdict.outcome === 'pass') await this.#runs.rememberFailure(check, target, second);
    return verdict;
  }

  /** Runs the `fix` command, and returns the run that then passes. Otherwise its edits are rolled back if possible. */
  async #fix(check: Check, target: CheckTarget, fixes: FixBudget): Promise<RoomRun | undefined> {
    if (check.fix === undefined || fixes.left <= 0) return undefined;
    const { folder: cwd, room, signal } = target;
    const options = { cwd, timeoutSeconds: check.timeout, env: { TASKBUS_BASE: target.base?.commit }, signal };
    const checkpoint = await target.checkpoint?.();
    let codeId = await target.codeId?.();
    while (fixes.left > 0) {
      fixes.left--;
      // What the check left behind must not pass for the fix's new files.
      room?.clean();
      await room?.enter();
      // The exit code is ignored, because a linter that fixes nine errors out of ten still exits with 1.
      const { exitCode } = await runShell(check.fix, options);
      (await room?.collect({ newFiles: true }))?.keep();
      const previous = codeId;
      codeId = await target.codeId?.();
      if (exitCode === undefined || (codeId !== undefined && codeId === previous)) break;
      const run = await this.#runs.first(check, target);
      if (run.outcome === 'pass') return run;
      if (run.outcome !== 'fail') break;
    }
    await checkpoint?.rollBack();
    return undefined;
  }
}

function verdictOf(check: Check, run: RoomRun, passed: 'pass' | 'flaky' = 'pass'): CheckResult {
  const { name, timeout } = check;
  const { outcome, details, edited } = run;
  switch (outcome) {
    case 'pass': {
      const unproven = edited && `The check "${name}" changes tracked files as it runs: ${someOf(edited)}.`;
      const commands = [evidenceOf(check, run, unproven ? 'rewrites' : passed)];
      return { outcome, reason: `The check "${name}" passed.`, commands, ...(unproven && { unproven }) };
    }
    case 'fail':
      return { outcome, reason: `The check "${name}" failed.`, details };
    case 'timeout':
      return { outcome, reason: `The check "${name}" timed out after ${timeout} s.`, details };
    case 'stopped':
      return { outcome: 'fail', reason: `The check "${name}" was stopped.` };
  }
}

function againstRedBase(check: Check, before: RoomRun, first: RoomRun, second: RoomRun): CheckResult {
  const once = compareRuns(before, first);
  const again = compareRuns(before, second);
  if (once.kind === 'worse' && again.kind === 'worse') {
    const reason = `The check "${check.name}" was red before the change, but ${again.why}.`;
    return { outcome: 'fail', reason, details: second.details };
  }
  const verdict = again.kind === 'worse' ? stillRed(check, first, once) : stillRed(check, second, again);
  if (once.kind !== 'worse' && again.kind !== 'worse') return verdict;
  return {
    ...verdict,
    outcome: 'flaky',
    reason: `The check "${check.name}" is flaky: only one of two runs on the same code was worse than before the change.`,
    details: (once.kind === 'worse' ? first : second).details,
  };
}

function stillRed(check: Check, run: RoomRun, comparison: Comparison): CheckResult {
  if (comparison.kind !== 'excused') {
    const reason = `The check "${check.name}" was red before the change and still is; ${comparison.why}.`;
    return { outcome: 'pass', reason, unproven: reason, commands: [evidenceOf(check, run, 'red')] };
  }
  const { oldFailures } = comparison;
  return {
    outcome: 'pass',
    reason: `The check "${check.name}" is red only from tests that failed before the change (${oldFailures.length}).`,
    commands: [{ ...evidenceOf(check, run, 'excused'), excused: oldFailures.slice(0, MOST_NAMED_TESTS) }],
  };
}

function evidenceOf({ name, run }: Check, { report }: RoomRun, outcome: CommandEvidence['outcome']): CommandEvidence {
  return { check: name, run, outcome, ...(report && { tests: report.ran }) };
}
