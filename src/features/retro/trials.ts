import type { Config } from '../../core/catalog/catalog.ts';
import type { TimedEvent } from '../../core/report/run-event.ts';
import type { Sample } from './samples.ts';

/** Only the latest samples count, so that what was fixed long ago makes no pattern. */
const WINDOW = 50;
const RECURRING = { faults: 3, tasks: 2, share: 0.3 };
const MOST_EXAMPLES = 5;

export interface Tally {
  bad: number;
  of: number;
}

/** Something that keeps going wrong. */
export interface Pattern extends Tally {
  name: string;
  tiers: string[];
  examples: string[];
}

export interface Comparison {
  verdict: 'waiting' | 'kept' | 'rolled back';
  before: Tally;
  after: Tally;
}

/** Returns the patterns, worst first. `isFresh` leaves out the samples that have been acted on. */
export function patternsIn(
  samples: readonly Sample[],
  { attempts }: Config['retro'],
  isFresh: (sample: Sample) => boolean,
): Pattern[] {
  const fresh = samples.filter(isFresh);
  return [...new Set(fresh.map(({ pattern }) => pattern))]
    .flatMap((name): Pattern[] => {
      const latest = fresh.filter(({ pattern }) => pattern === name).slice(-Math.max(WINDOW, attempts));
      const bad = latest.filter(({ fault }) => fault !== undefined);
      const byTask = new Map(bad.map(({ taskId, fault }) => [taskId, `${taskId}: ${fault}`]));
      const recurs =
        latest.length >= attempts &&
        bad.length >= Math.max(RECURRING.faults, RECURRING.share * latest.length) &&
        byTask.size >= RECURRING.tasks;
      const tiers = [...new Set(bad.flatMap(({ tier }) => tier ?? []))];
      return recurs ? [{ name, ...tally(latest), tiers, examples: [...byTask.values()].slice(-MOST_EXAMPLES) }] : [];
    })
    .sort((a, b) => b.bad - a.bad);
}

/** Compares a change with what went before it. One that has not lowered the share of faults is not worth keeping. */
export function compare(
  samples: readonly Sample[],
  { since, from }: { since: string; from: string | undefined },
  { hours, attempts }: Config['retro'],
  now: number,
): Comparison {
  const isAfter = ({ time }: Sample): boolean => from !== undefined && time >= from;
  const before = tally(samples.filter((sample) => sample.time >= since && !isAfter(sample)).slice(-WINDOW));
  const after = tally(samples.filter(isAfter));
  if (from === undefined || now < Date.parse(from) + hours * 3_600_000 || after.of < attempts)
    return { verdict: 'waiting', before, after };
  // If the earlier journal is gone there is nothing to compare with, so the change is kept.
  const helps = before.of === 0 || after.bad * before.of < before.bad * after.of;
  return { verdict: helps ? 'kept' : 'rolled back', before, after };
}

/** A run reads the settings once, so a change made during one holds from its end. Undefined while that run goes on. */
export function inForceFrom(journal: readonly TimedEvent[], changedAt: string): string | undefined {
  const marks = journal.filter(({ type }) => type === 'run_started' || type === 'run_ended');
  const wasRunning = marks.findLast(({ time }) => time <= changedAt)?.type === 'run_started';
  return wasRunning ? marks.find(({ time }) => time > changedAt)?.time : changedAt;
}

function tally(samples: readonly Sample[]): Tally {
  return { bad: samples.filter(({ fault }) => fault !== undefined).length, of: samples.length };
}
