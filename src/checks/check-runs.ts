import { join } from 'node:path';
import { filterMatcher } from '../base/globs.ts';
import type { Check, Config } from '../core/catalog/catalog.ts';
import { RunCache } from './run-cache.ts';
import { type CheckRun, runCheck } from './run-check.ts';
import type { CheckTarget, Traces } from './target.ts';
import type { TestReport } from './test-report.ts';

export interface RoomRun extends CheckRun {
  /** The tracked files that the check changed, if there are any. */
  edited?: string[];
  /** See `Traces`. A run that comes from the cache has none. */
  keep?: Traces['keep'];
}

/** Runs single checks in a clean room, after the checks that build what they need, and remembers the results. */
export class CheckRuns {
  readonly #config: Config;
  readonly #passes: RunCache<RoomRun>;
  /** Says of a command whether it has ever left build output. */
  readonly #builds: RunCache<boolean>;
  /** Says of a command whether it has ever reported its tests. */
  readonly #reports: RunCache<boolean>;
  // Failures stay in memory only: a database that was down yesterday must not excuse today's failures.
  readonly #failures = new Map<string | undefined, RoomRun>();

  constructor(config: Config, folder: string) {
    this.#config = config;
    this.#passes = new RunCache(join(folder, 'passes'));
    this.#builds = new RunCache(join(folder, 'builds'));
    this.#reports = new RunCache(join(folder, 'reports'));
  }

  /** Runs the check, unless it has passed on this code and left it unchanged. */
  async first(check: Check, target: CheckTarget): Promise<RoomRun> {
    const known = this.#passes.get(await keyAt(check, target));
    if (known && !known.edited) return known;
    await this.build(target, check);
    return this.#runAndCache(check, target);
  }

  /** Runs a failed check once more, with nothing left of the first run and after every check that may build. */
  async again(check: Check, target: CheckTarget): Promise<RoomRun> {
    target.room?.clean();
    await this.#runEarlier(target, check, (earlier) => this.#builds.get(earlier.run) !== false);
    return this.#runAndCache(check, target);
  }

  /** Runs the check on code that is not being judged, such as the base. It counts as failing only if it fails twice. */
  async settled(check: Check, target: CheckTarget): Promise<RoomRun> {
    const key = await keyAt(check, target);
    let run = this.#known(key) ?? (await this.first(check, target));
    if (run.outcome === 'fail' && !this.#failures.has(key)) run = await this.again(check, target);
    if (run.outcome === 'fail' || run.outcome === 'timeout') await this.rememberFailure(check, target, run);
    const isBase = target.base !== undefined && target.base.codeId === (await target.codeId?.());
    if (isBase && run.outcome === 'pass' && this.#reports.get(check.run) === undefined)
      this.#reports.set(check.run, false);
    return run;
  }

  /** The tests that ran at the base. A check that has never reported any, such as a linter, is not run to find out. */
  async reportAtBase(check: Check, { base }: CheckTarget): Promise<TestReport | undefined> {
    if (!base || dependsOnBase(check) || this.#reports.get(check.run) === false) return undefined;
    return (await this.atBase(check, base)).report;
  }

  async atBase(check: Check, base: NonNullable<CheckTarget['base']>): Promise<RoomRun> {
    return this.#known(keyOf(check, base.codeId, base.commit)) ?? base.visit((target) => this.settled(check, target));
  }

  async rememberFailure(check: Check, target: CheckTarget, run: RoomRun): Promise<void> {
    const key = await keyAt(check, target);
    if (key !== undefined) this.#failures.set(key, run);
  }

  /** Enters the room, and runs the checks before `check` whose output is missing because their pass was cached. */
  build(target: CheckTarget, check?: Check): Promise<void> {
    return this.#runEarlier(target, check, (earlier) => appliesTo(earlier, target) && this.#builds.get(earlier.run));
  }

  #known(key: string | undefined): RoomRun | undefined {
    return this.#passes.get(key) ?? this.#failures.get(key);
  }

  async #runEarlier(
    target: CheckTarget,
    check: Check | undefined,
    isNeeded: (earlier: Check) => boolean | undefined,
  ): Promise<void> {
    const { room } = target;
    if (!room) return;
    await room.enter();
    const { checks } = this.#config;
    for (const earlier of checks.slice(0, check && checks.indexOf(check)))
      if (!earlier.on_demand && !room.ran.has(earlier.run) && isNeeded(earlier)) await this.#run(earlier, target);
  }

  async #runAndCache(check: Check, target: CheckTarget): Promise<RoomRun> {
    const key = await keyAt(check, target);
    const run = await this.#run(check, target);
    if (run.outcome === 'pass') this.#passes.set(key, run);
    return run;
  }

  async #run(check: Check, target: CheckTarget): Promise<RoomRun> {
    const run = await runCheck(check, target, target.base?.commit);
    if (run.report && !this.#reports.get(check.run)) this.#reports.set(check.run, true);
    if (!target.room || run.outcome === 'stopped') return run;
    target.room.ran.add(check.run);
    const { edited, built, keep } = await target.room.collect();
    const known = this.#builds.get(check.run);
    if (run.outcome === 'pass' && !known && known !== built) this.#builds.set(check.run, built);
    return edited.length > 0 ? { ...run, edited, keep } : run;
  }
}

export function appliesTo(check: Check, { changed }: Pick<CheckTarget, 'changed'>): boolean {
  if (check.on_demand) return false;
  return !check.paths || !changed || changed.some(filterMatcher(check.paths));
}

/** Such a command may check only what has changed since the base, so its result holds for that base alone. */
function dependsOnBase({ run }: Check): boolean {
  return run.includes('TASKBUS_BASE');
}

async function keyAt(check: Check, target: CheckTarget): Promise<string | undefined> {
  return keyOf(check, await target.codeId?.(), target.base?.commit);
}

function keyOf(check: Check, codeId: string | undefined, base: string | undefined): string | undefined {
  return codeId && JSON.stringify([codeId, check.run, check.report, dependsOnBase(check) ? base : undefined]);
}
