import { join } from 'node:path';
import { filterMatcher } from '../base/globs.ts';
import type { Check, Config } from '../core/catalog/catalog.ts';
import { CheckGate } from './check-gate.ts';
import { RunCache } from './run-cache.ts';
import { type CheckRun, runCheck } from './run-check.ts';
import type { Base, CheckTarget, Traces } from './target.ts';
import type { TestReport } from './test-report.ts';

const SLOW_SECONDS = 3;

export interface RoomRun extends CheckRun {
  /** The tracked files that the check changed, if there are any. */
  edited?: string[];
  /** See `Traces`. A run that comes from the cache has none. */
  keep?: Traces['keep'];
  /** It failed while another check ran. */
  beside?: boolean;
  /** That of the target, for a pass that is remembered. */
  roomId?: string;
}

/** Runs single checks in a clean room, after the checks that build what they need, and remembers the results. */
export class CheckRuns {
  readonly gate = new CheckGate();
  /** These commands have failed beside another check and then passed alone. */
  readonly exclusive = new Set<string>();
  readonly #config: Config;
  readonly #passes: RunCache<RoomRun>;
  /** Says of a command whether it has ever left build output. */
  readonly #builds: RunCache<boolean>;
  /** Says of a command whether it has ever reported its tests. */
  readonly #reports: RunCache<boolean>;
  /** How long each command took when it last passed. */
  readonly #seconds: RunCache<number>;
  // Failures stay in memory only: a database that was down yesterday must not excuse today's failures.
  readonly #failures = new Map<string | undefined, RoomRun>();
  /** When the latest passing run of each command began. */
  readonly #passedAt = new Map<string, number>();

  constructor(config: Config, folder: string) {
    this.#config = config;
    this.#passes = new RunCache(join(folder, 'passes'));
    this.#builds = new RunCache(join(folder, 'builds'));
    this.#reports = new RunCache(join(folder, 'reports'));
    this.#seconds = new RunCache(join(folder, 'seconds'));
  }

  secondsOf({ run }: Check): number | undefined {
    return this.#seconds.get(run);
  }

  /** How long the regular checks take together, as far as that is known. */
  suiteSeconds(changed?: string[]): number {
    const checks = this.#config.checks.filter((check) => appliesTo(check, { changed }));
    return checks.reduce((sum, check) => sum + (this.secondsOf(check) ?? 0), 0);
  }

  /** Quick checks are waited for, since a fault that they find then costs nothing. */
  areSlow(changed?: string[]): boolean {
    return this.suiteSeconds(changed) >= SLOW_SECONDS;
  }

  /** Whether some check is known to fail on code that is not being judged, such as the base. */
  areRed(): boolean {
    return this.#failures.size > 0;
  }

  /** Whether some check cannot run beside another. */
  takeTurns(): boolean {
    return this.exclusive.size > 0 || this.#config.checks.some(({ exclusive }) => exclusive);
  }

  hasPassedSince({ run }: Check, time: number): boolean {
    return (this.#passedAt.get(run) ?? 0) > time;
  }

  /** Runs the check, unless it has passed on this code in such a room, and left it unchanged. */
  async first(check: Check, target: CheckTarget): Promise<RoomRun> {
    const known = this.#passes.get(await keyAt(check, target));
    if (known && !known.edited && !isOutdated(known, target)) return known;
    await this.build(target, check);
    return this.#runAndCache(check, target);
  }

  /** Runs a failed check once more: alone, with nothing left of the first run, and after every check that may build. */
  async again(check: Check, target: CheckTarget): Promise<RoomRun> {
    target.room?.clean();
    await this.#runEarlier(target, check, (earlier) => this.#builds.get(earlier.run) !== false);
    return this.#runAndCache({ ...check, exclusive: true }, target);
  }

  /** Runs the check whatever is remembered of it, and once more if that run `isBad`. */
  async afresh(check: Check, target: CheckTarget, isBad: (run: RoomRun) => boolean): Promise<RoomRun> {
    await this.build(target, check);
    const run = await this.#runAndCache(check, target);
    return isBad(run) && deservesRerun(run) ? this.again(check, target) : run;
  }

  /** Runs the check on code that is not being judged, such as the base. It counts as failing only if it fails twice. */
  async settled(check: Check, target: CheckTarget): Promise<RoomRun> {
    const key = await keyAt(check, target);
    const known = this.#known(key);
    let run = known && !isOutdated(known, target) ? known : await this.first(check, target);
    if (deservesRerun(run) && !this.#failures.has(key)) run = await this.again(check, target);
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

  async atBase(check: Check, base: Base): Promise<RoomRun> {
    return this.rememberedAt(check, base) ?? base.visit((target) => this.settled(check, target));
  }

  rememberedAt(check: Check, base: Base): RoomRun | undefined {
    return this.#known(keyOf(check, base.codeId, base.commit));
  }

  /** Makes `run` all that is remembered to fail, since the other failures may date from an outage. */
  rememberOnly(check: Check, base: Base, run: RoomRun): void {
    const key = keyOf(check, base.codeId, base.commit);
    this.#failures.clear();
    if (run.outcome === 'pass') return;
    this.#passes.delete(key);
    this.#failures.set(key, run);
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
    if (run.outcome === 'pass') this.#passes.set(key, { ...run, roomId: target.roomId });
    return run;
  }

  async #timed(check: Check, target: CheckTarget): Promise<CheckRun> {
    const start = Date.now();
    const run = await runCheck(check, target, target.base?.commit);
    if (run.outcome !== 'pass') return run;
    this.#passedAt.set(check.run, start);
    const seconds = Math.floor((Date.now() - start) / 1000);
    if (seconds !== this.secondsOf(check)) this.#seconds.set(check.run, seconds);
    return run;
  }

  async #run(check: Check, target: CheckTarget): Promise<RoomRun> {
    const alone = check.exclusive === true || this.exclusive.has(check.run);
    const { result, beside } = await this.gate.run(alone, () => this.#timed(check, target));
    const run = beside && result.outcome !== 'pass' ? { ...result, beside } : result;
    if (run.report && !this.#reports.get(check.run)) this.#reports.set(check.run, true);
    if (!target.room || run.outcome === 'stopped') return run;
    target.room.ran.add(check.run);
    const { edited, built, keep } = await target.room.collect();
    const known = this.#builds.get(check.run);
    if (run.outcome === 'pass' && !known && known !== built) this.#builds.set(check.run, built);
    return edited.length > 0 ? { ...run, edited, keep } : run;
  }
}

/** Such a pass proves nothing now. It is still remembered, since a base that turns red must stop the run. */
export function isOutdated(run: RoomRun, { roomId }: Pick<CheckTarget, 'roomId'>): boolean {
  return run.outcome === 'pass' && run.roomId !== roomId;
}

/** Waiting out a second timeout is worth it only if another check may have caused the first. */
export function deservesRerun({ outcome, beside }: RoomRun): boolean {
  return outcome === 'fail' || (outcome === 'timeout' && beside === true);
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
