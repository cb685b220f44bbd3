import { join } from 'node:path';
import { filterMatcher } from '../base/globs.ts';
import { toList } from '../base/text.ts';
import type { Check, Config } from '../core/catalog/catalog.ts';
import type { Task } from '../generated/formats.ts';
import { sandboxNote } from '../platform/sandbox.ts';
import { runShell } from '../platform/shell.ts';
import type { Layout } from '../store/layout.ts';
import { CheckJudge, PassCache } from './check-judge.ts';
import { describeRun } from './run-check.ts';
import { sandboxFor } from './sandbox-policy.ts';
import type { CheckResult, CheckTarget } from './target.ts';

const MOST_FIXES = 3;

interface CheckRunnerOptions {
  layout: Layout;
  config: Config;
  notice(text: string): void;
}

/** Runs the project's checks and a task's `verify` commands in a folder. */
export class CheckRunner {
  readonly #options: CheckRunnerOptions;
  readonly #passes: PassCache;
  readonly #judge: CheckJudge;

  constructor(options: CheckRunnerOptions) {
    this.#options = options;
    this.#passes = new PassCache(join(options.layout.run, 'passed-checks'));
    this.#judge = new CheckJudge(this.#passes);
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
    const verdicts = new Map<Check, CheckResult>();
    let fixed = false;
    for (;;) {
      const next = queue.find(({ check }) => !verdicts.has(check));
      if (!next) return { ...summaryOf([...verdicts.values()]), ...(fixed && { fixed }) };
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

  /**
   * Runs a task's `verify` commands, which are never rerun, fixed or excused. They run in the sandbox, because a model
   * may have written them.
   */
  async runVerify(target: CheckTarget, task: Task): Promise<CheckResult> {
    const commands = verifyCommands(task);
    if (commands.length === 0) return { outcome: 'pass', reason: 'The task has no verify command.' };
    const timeoutSeconds = this.#options.config.timeouts.check_seconds;
    const codeId = await target.codeId?.();
    // One command may prepare for the next, so their pass is cached as a whole.
    const key = codeId === undefined ? undefined : JSON.stringify([codeId, commands, task.taskId]);
    const passed: CheckResult = { outcome: 'pass', reason: "The task's verify passed." };
    if (this.#passes.has(key)) return passed;

    const sandbox = await this.#sandbox();
    const env = { TASKBUS_TASK_ID: task.taskId, TASKBUS_BASE: target.base?.commit };
    for (const command of commands) {
      const result = await runShell(command, {
        cwd: target.folder,
        timeoutSeconds,
        env,
        signal: target.signal,
        sandbox,
      });
      const { outcome, details } = describeRun(command, result, target.signal);
      const name = `The verify command \`${command.replace(/\s+/g, ' ').trim().slice(0, 200)}\``;
      if (outcome === 'stopped') return { outcome: 'fail', reason: `${name} was stopped.` };
      if (outcome === 'timeout') return { outcome, reason: `${name} timed out after ${timeoutSeconds} s.`, details };
      if (outcome !== 'fail') continue;
      const note = sandbox && sandboxNote(details);
      return { outcome, reason: `${name} failed.`, details: note ? `${details}\n${note}` : details };
    }
    this.#passes.add(key);
    return passed;
  }

  /** Runs the checks on unchanged code, with no `fix`, and names the red ones. Later changes are judged against it. */
  async recordBaseline(target: CheckTarget): Promise<string[]> {
    const codeId = await target.codeId?.();
    const red: string[] = [];
    for (const check of this.#options.config.checks.filter(({ on_demand }) => !on_demand)) {
      const { outcome } = await this.#judge.baseline(check, target, target.base?.commit, codeId);
      if (outcome === 'fail' || outcome === 'timeout') red.push(check.name);
    }
    return red;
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

function appliesTo(check: Check, { changed }: CheckTarget): boolean {
  if (check.on_demand) return false;
  return !check.paths || !changed || changed.some(filterMatcher(check.paths));
}

function summaryOf(verdicts: readonly CheckResult[]): CheckResult {
  const unproven = verdicts.flatMap((verdict) => verdict.unproven ?? []).join(' ');
  const reason = verdicts.map((verdict) => verdict.reason).join(' ') || 'No check is called for.';
  const flaky = verdicts.find(({ outcome }) => outcome === 'flaky');
  return { ...(flaky ?? { outcome: 'pass', reason }), ...(unproven && { unproven }) };
}
