import { join } from 'node:path';
import type { Problem } from '../base/problem.ts';
import { TaskbusError } from '../base/problem.ts';
import type { Check } from '../core/catalog/catalog.ts';
import { type CheckRuns, isOutdated, type RoomRun } from './check-runs.ts';
import { compareRuns } from './compare-reports.ts';
import { RunCache } from './run-cache.ts';
import type { Base } from './target.ts';

const MOST_LINES = 12;
export const KEEP_GOING = 'taskbus run --keep-going';

/** A check fails on code that it has passed on, so something outside the code is down. That may pass by itself. */
export class Outage extends TaskbusError {}

export interface BaseOptions {
  /** No red base stops the run: it is compared and excused, whatever its cause. */
  keepGoing?: boolean;
  /** Looks for something that the user's folder has and a worktree lacks, and says how to give it that. */
  findLack?(check: Check, base: Base, run: RoomRun, signal: AbortSignal): Promise<Problem | undefined>;
}

/**
 * Runs checks on code that no task has changed. It throws a TaskbusError for what no agent can fix: a check that hangs,
 * turns red after it has passed, or is red only in a worktree.
 */
export class BaseChecks {
  readonly #runs: CheckRuns;
  readonly #options: BaseOptions;
  /** A remembered result that a later run has contradicted is not believed until the check bears it out again. */
  readonly #doubts: RunCache<true>;

  constructor(runs: CheckRuns, folder: string, options: BaseOptions) {
    this.#runs = runs;
    this.#options = options;
    this.#doubts = new RunCache(join(folder, 'doubts'));
  }

  /** Whether an earlier run stopped for one of the checks, which has not passed on that code since. */
  hasDoubts(checks: readonly Check[], base: Base): boolean {
    return checks.some((check) => this.#doubts.get(keyOf(check, base)));
  }

  /** Whether what is remembered of the check can no longer be believed. */
  mustRerun(check: Check, base: Base): boolean {
    const known = this.#runs.rememberedAt(check, base);
    return this.hasDoubts([check], base) || (known !== undefined && isOutdated(known, base));
  }

  /** May answer from memory. */
  async run(check: Check, base: Base, signal: AbortSignal): Promise<RoomRun> {
    if (this.mustRerun(check, base)) return this.rerun(check, base, signal);
    return this.#screen(check, base, await this.#runs.atBase(check, base), signal);
  }

  /** Never answers from memory. Call it before a change is blamed. */
  async rerun(check: Check, base: Base, signal: AbortSignal): Promise<RoomRun> {
    const before = this.#runs.rememberedAt(check, base);
    const isWorse = (run: RoomRun): boolean =>
      (run.outcome === 'fail' || run.outcome === 'timeout') &&
      (before === undefined || before.outcome === 'pass' || compareRuns(before, run).kind === 'worse');
    const run = await base.visit((target) => this.#runs.afresh(check, target, isWorse));
    if (run.outcome === 'stopped') return run;
    if (before && isWorse(run) && !this.#options.keepGoing) {
      this.#doubts.set(keyOf(check, base), true);
      this.#runs.rememberOnly(check, base, before);
      throw outage(check, run);
    }
    this.#doubts.delete(keyOf(check, base));
    this.#runs.rememberOnly(check, base, run);
    return this.#screen(check, base, run, signal);
  }

  async #screen(check: Check, base: Base, run: RoomRun, signal: AbortSignal): Promise<RoomRun> {
    if (this.#options.keepGoing || run.outcome === 'pass' || run.outcome === 'stopped') return run;
    const lack = await this.#options.findLack?.(check, base, run, signal);
    if (!lack && run.outcome !== 'timeout') return run;
    this.#doubts.set(keyOf(check, base), true);
    if (lack) throw new TaskbusError([lack]);
    throw new Outage([
      {
        severity: 'error',
        message: `The check "${check.name}" did not end in ${check.timeout} s, on code that no task has changed.\n${endOfRun(run)}`,
        remedy: `See that it ends by itself and watches no files, or raise checks.${check.name}.timeout. If a task is to fix it: ${KEEP_GOING}`,
      },
    ]);
  }
}

/** The command, and the last lines of what it printed. If it names failing tests, those come first and are shown instead. */
export function endOfRun({ details, report }: Pick<RoomRun, 'details' | 'report'>): string {
  const [command, ...lines] = details.split('\n');
  const shown = report?.failed.length ? lines.slice(0, MOST_LINES) : lines.slice(-MOST_LINES);
  return [command, ...shown.map((line) => line.slice(0, 300))].join('\n');
}

function outage({ name }: Check, run: RoomRun): Outage {
  const verb = run.outcome === 'timeout' ? 'hangs' : 'fails';
  return new Outage([
    {
      severity: 'error',
      message: `The check "${name}" now ${verb} on code that it passed before, so no task is to blame.\n${endOfRun(run)}`,
      remedy: `Look for a cause outside the code, such as a database that is down. If a task is to fix it: ${KEEP_GOING}`,
    },
  ]);
}

function keyOf({ run }: Check, { codeId }: Base): string {
  return JSON.stringify([codeId, run]);
}
