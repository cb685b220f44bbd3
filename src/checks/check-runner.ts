import { join } from 'node:path';
import { filterMatcher } from '../base/globs.ts';
import { toList } from '../base/text.ts';
import type { Check, Config } from '../core/catalog/catalog.ts';
import type { Task } from '../generated/formats.ts';
import { sandboxNote } from '../platform/sandbox.ts';
import { runShell } from '../platform/shell.ts';
import type { Layout } from '../store/layout.ts';
import { CheckJudge } from './check-judge.ts';
import { PassCache } from './pass-cache.ts';
import { describeRun } from './run-check.ts';
import { sandboxFor } from './sandbox-policy.ts';
import type { Judgement, Site } from './site.ts';

export type { Judgement, Site };

const MOST_FIXES = 3;

interface CheckRunnerOptions {
  layout: Layout;
  config: Config;
  notice(text: string): void;
}

/** Runs the project's checks and a task's `verify` on a folder, and judges what comes of them. */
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

  /** Runs the named check, or all that the change calls for, in order, up to the first that refuses it. */
  async runProjectChecks(site: Site, which = 'all'): Promise<Judgement> {
    const { checks } = this.#options.config;
    const chosen = checks.filter((check) => (which === 'all' ? isCalledFor(check, site) : check.name === which));
    if (which !== 'all' && chosen.length === 0) {
      return { outcome: 'skipped', reason: `No check named "${which}" is configured.` };
    }
    const queue = chosen.map((check) => ({ check, fixes: { left: MOST_FIXES } }));
    const verdicts = new Map<Check, Judgement>();
    let fixed = false;
    for (;;) {
      const next = queue.find(({ check }) => !verdicts.has(check));
      if (!next) return { ...summaryOf([...verdicts.values()]), ...(fixed && { fixed }) };
      const verdict = await this.#judge.judge(next.check, site, next.fixes);
      if (refuses(verdict)) return { ...verdict, ...(fixed && { fixed }) };
      if (verdict.outcome === 'flaky') this.#options.notice(verdict.reason);
      if (verdict.fixed) {
        fixed = true;
        // The other checks saw code that is no longer there.
        verdicts.clear();
      }
      verdicts.set(next.check, verdict);
    }
  }

  /**
   * A task's own commands must pass at the first try: they are never rerun, fixed or excused. Nobody can tell who wrote
   * a plan, so they run in the sandbox.
   */
  async runVerify(site: Site, task: Task): Promise<Judgement> {
    const commands = verifyCommands(task);
    if (commands.length === 0) return { outcome: 'pass', reason: 'The task has no verify command.' };
    const timeoutSeconds = this.#options.config.timeouts.check_seconds;
    const codeId = await site.codeId?.();
    // One command may prepare for the next, so they are remembered together.
    const key = codeId === undefined ? undefined : JSON.stringify([codeId, commands, task.taskId]);
    const passed: Judgement = { outcome: 'pass', reason: "The task's verify passed." };
    if (this.#passes.has(key)) return passed;

    const sandbox = await this.#sandbox();
    const env = { TASKBUS_TASK_ID: task.taskId, TASKBUS_BASE: site.base?.commit };
    for (const command of commands) {
      const result = await runShell(command, { cwd: site.folder, timeoutSeconds, env, signal: site.signal, sandbox });
      const { outcome, details } = describeRun(command, result, site.signal);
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
  async recordBaseline(site: Site): Promise<string[]> {
    const codeId = await site.codeId?.();
    const red: string[] = [];
    for (const check of this.#options.config.checks.filter(({ on_demand }) => !on_demand)) {
      const { outcome } = await this.#judge.baseline(check, site, site.base?.commit, codeId);
      if (outcome === 'fail' || outcome === 'timeout') red.push(check.name);
    }
    return red;
  }

  #sandbox(): ReturnType<typeof sandboxFor> {
    return sandboxFor(this.#options.config, (text) => this.#options.notice(text));
  }
}

/** Whether the verdict keeps a change from landing. */
export function refuses({ outcome }: Judgement): boolean {
  return outcome === 'fail' || outcome === 'timeout';
}

export function verifyCommands(task: Task): string[] {
  return [...toList(task.delegation_details?.verify)];
}

function isCalledFor(check: Check, { changed }: Site): boolean {
  if (check.on_demand) return false;
  return !check.paths || !changed || changed.some(filterMatcher(check.paths));
}

function summaryOf(verdicts: readonly Judgement[]): Judgement {
  const unproven = verdicts.flatMap((verdict) => verdict.unproven ?? []).join(' ');
  const reason = verdicts.map((verdict) => verdict.reason).join(' ') || 'No check is called for.';
  const flaky = verdicts.find(({ outcome }) => outcome === 'flaky');
  return { ...(flaky ?? { outcome: 'pass', reason }), ...(unproven && { unproven }) };
}
