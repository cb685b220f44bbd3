import { join } from 'node:path';
import { headline, oneLine, someOf, toList } from '../base/text.ts';
import type { Config } from '../core/catalog/catalog.ts';
import type { CommandEvidence, Task } from '../generated/formats.ts';
import { sandboxNote } from '../platform/sandbox.ts';
import { runShell } from '../platform/shell.ts';
import type { Layout } from '../store/layout.ts';
import type { BaseOptions } from './base-checks.ts';
import { BaseChecks } from './base-checks.ts';
import { CheckJudge } from './check-judge.ts';
import { appliesTo, CheckRuns } from './check-runs.ts';
import { RunCache } from './run-cache.ts';
import { readRun } from './run-check.ts';
import { sandboxFor } from './sandbox-policy.ts';
import type { CheckResult, CheckTarget } from './target.ts';

const MOST_FIXES = 3;

interface CheckRunnerOptions extends BaseOptions {
  layout: Layout;
  config: Config;
  notice(text: string): void;
}

/** `failedTests` are those that a failing command reported. */
export type VerifyResult = CheckResult & { failedTests?: string[] };

/** Runs the project's checks and a task's `verify` commands in a folder. */
export class CheckRunner {
  readonly runs: CheckRuns;
  readonly base: BaseChecks;
  readonly #options: CheckRunnerOptions;
  readonly #verified: RunCache<CheckResult>;
  readonly #judge: CheckJudge;

  constructor(options: CheckRunnerOptions) {
    const folder = join(options.layout.run, 'passed-checks');
    this.#options = options;
    this.#verified = new RunCache(join(folder, 'verify'));
    this.runs = new CheckRuns(options.config, folder);
    this.base = new BaseChecks(this.runs, folder, options);
    this.#judge = new CheckJudge(this.runs, this.base, (text) => options.notice(text));
  }

  get isInDoubt(): boolean {
    return this.#judge.isInDoubt;
  }

  /** Throws a TaskbusError if the config demands a sandbox and there is none. Under `auto`, nothing is probed yet. */
  async prepareSandbox(): Promise<void> {
    if (this.#options.config.sandbox === 'on') await this.#sandbox();
  }

  /** Runs the named check, or all that apply to the change, in order. It stops at the first failure. */
  async runProjectChecks(target: CheckTarget, which = 'all'): Promise<CheckResult> {
    const { checks } = this.#options.config;
    const chosen = checks.filter((check) => (which === 'all' ? appliesTo(check, target) : check.name === which));
    if (which !== 'all' && chosen.length === 0) {
      return { outcome: 'skipped', reason: `No check named "${which}" is configured.` };
    }
    const queue = chosen.map((check) => ({ check, fixes: { left: MOST_FIXES } }));
    const verdicts = new Map<unknown, CheckResult>();
    let fixed = false;
    for (;;) {
      const next = queue.find(({ check }) => !verdicts.has(check));
      if (!next) {
        const inOrder = chosen.flatMap((check) => verdicts.get(check) ?? []);
        return { ...summaryOf(inOrder), ...(fixed && { fixed }) };
      }
      const verdict = await this.#judge.judge(next.check, target, next.fixes);
      if (blocksLanding(verdict)) return { ...verdict, ...(fixed && { fixed }) };
      if (verdict.outcome === 'flaky') this.#options.notice(verdict.reason);
      if (verdict.fixed) {
        fixed = true;
        // The fix changed the code, so the checks that passed earlier must run again.
        verdicts.clear();
      }
      verdicts.set(next.check, verdict);
    }
  }

  /** Runs the checks on code that no task has changed, with no `fix`. Later changes are judged against the results. */
  async runOnUnchanged(target: CheckTarget): Promise<CheckResult> {
    const verdicts: CheckResult[] = [];
    for (const check of this.#options.config.checks.filter(({ on_demand }) => !on_demand))
      verdicts.push(await this.#judge.judgeUnchanged(check, target));
    return verdicts.find(blocksLanding) ?? summaryOf(verdicts);
  }

  /**
   * Runs a task's `verify` commands, which are never fixed or excused, and rerun only if they fail beside another check.
   * They run in the sandbox, because a model may have written them.
   */
  async runVerify(target: CheckTarget, task: Task): Promise<VerifyResult> {
    const written = verifyCommands(task);
    if (written.length === 0) return { outcome: 'pass', reason: 'The task has no verify command.' };
    const timeoutSeconds = this.#options.config.timeouts.check_seconds;
    const codeId = await target.codeId?.();
    // One command may prepare for the next, so their pass is cached as a whole.
    const base = written.some((run) => run.includes('TASKBUS_BASE')) && target.base?.commit;
    const key = codeId && JSON.stringify([codeId, written, task.taskId, target.roomId, base]);
    const known = this.#verified.get(key);
    if (known) return known;

    const sandbox = await this.#sandbox();
    await this.runs.build(target);
    const env = { TASKBUS_TASK_ID: task.taskId, TASKBUS_BASE: target.base?.commit };
    const commands: CommandEvidence[] = [];
    for (const run of written) {
      const result = await this.runs.gate.runFairly(
        () => runShell(run, { cwd: target.folder, timeoutSeconds, env, signal: target.signal, sandbox }),
        ({ exitCode }) => exitCode !== 0,
      );
      const { outcome, details, report } = await readRun(run, result, target);
      const name = `The verify command \`${headline(oneLine(run))}\``;
      if (outcome === 'stopped') return { outcome: 'fail', reason: `${name} was stopped.` };
      if (outcome === 'timeout') return { outcome, reason: `${name} timed out after ${timeoutSeconds} s.`, details };
      if (outcome === 'fail') {
        const note = sandbox && sandboxNote(details);
        const failed = { outcome, reason: `${name} failed.`, details: note ? `${details}\n${note}` : details };
        return { ...failed, symptom: details, ...(report && { failedTests: report.failed }) };
      }
      commands.push({ run, outcome, ...(report && { tests: report.ran }) });
    }
    const { edited = [] } = (await target.room?.collect()) ?? {};
    const unproven = edited.length > 0 && `The task's verify changes tracked files as it runs: ${someOf(edited)}.`;
    const passed: CheckResult = {
      outcome: 'pass',
      reason: "The task's verify passed.",
      commands,
      ...(unproven && { unproven }),
    };
    this.#verified.set(key, passed);
    return passed;
  }

  #sandbox(): ReturnType<typeof sandboxFor> {
    return sandboxFor(this.#options.config, (text) => this.#options.notice(text));
  }
}

export function blocksLanding({ outcome }: CheckResult): boolean {
  return outcome === 'fail' || outcome === 'timeout';
}

export function verifyCommands(task: Task): string[] {
  return [...toList(task.delegation_details?.verify)];
}

/** The names of the checks that are red, and yet block nothing. */
export function redChecks({ commands = [] }: CheckResult): string[] {
  return commands.flatMap(({ check, outcome }) => (check && (outcome === 'red' || outcome === 'excused') ? check : []));
}

function summaryOf(verdicts: readonly CheckResult[]): CheckResult {
  const unproven = verdicts.flatMap((verdict) => verdict.unproven ?? []).join(' ');
  const reason = verdicts.map((verdict) => verdict.reason).join(' ') || 'No check is called for.';
  const flaky = verdicts.find(({ outcome }) => outcome === 'flaky');
  const commands = verdicts.flatMap((verdict) => verdict.commands ?? []);
  return { ...(flaky ?? { outcome: 'pass', reason }), commands, ...(unproven && { unproven }) };
}
