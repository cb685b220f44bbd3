import { basename, dirname, join } from 'node:path';
import { headline } from '../base/text.ts';
import type { Spend, SpendReport } from '../core/report/run-event.ts';
import { addToReport, emptySpendReport, noSpend, sumSpend } from '../core/report/spend.ts';
import { spentOf } from '../platform/budget-file.ts';
import { stampOf } from '../platform/files.ts';
import { entriesIn, type JournalEntry, journalFiles } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import type { RunRecord, Snapshot, TimedAttempt } from './protocol.ts';

const MOST_RUNS = 10;
const MOST_ATTEMPTS = 300;
const MOST_NOTICES = 8;

interface JournalSummary {
  stamp: string;
  spend: SpendReport;
  /** Absent for the journal file of a command or a sync, and for a sealed request's, which has parts of several runs. */
  run?: RunRecord;
}

/** The journal as runs and spend. A file is read again only when it has changed. */
export class Runs {
  readonly #layout: Layout;
  #summaries = new Map<string, JournalSummary>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  read(): Pick<Snapshot, 'run' | 'earlier_runs' | 'spend'> {
    this.#summaries = new Map(journalFiles(this.#layout).map((path) => [path, this.#summaryOf(path)]));
    const summaries = [...this.#summaries.values()];
    const [run, ...earlier] = summaries.flatMap((summary) => summary.run ?? []).sort((a, b) => b.start - a.start);
    return {
      run: run ? this.#withCallsSoFar(run) : null,
      earlier_runs: earlier.slice(0, MOST_RUNS - 1),
      spend: sumOf(summaries.map(({ spend }) => spend)),
    };
  }

  #summaryOf(path: string): JournalSummary {
    const stamp = stampOf(path);
    const known = this.#summaries.get(path);
    if (known?.stamp === stamp) return known;
    const spend = emptySpendReport();
    const tally = new RunTally();
    for (const { entry } of entriesIn(path)) {
      if (entry.type === 'spent') addToReport(spend, { ...entry, taskId: undefined });
      tally.add(entry);
    }
    const isSealed = dirname(path) === this.#layout.archivedJournal;
    return { stamp, spend, run: isSealed ? undefined : tally.record(basename(path, '.jsonl'), spend) };
  }

  /** Adds the cost of running attempts from the budget file, because the journal has it only once they end. */
  #withCallsSoFar(run: RunRecord): RunRecord {
    const cost = spentOf({ usd: run.budget_usd, file: join(this.#layout.run, 'budgets', run.name) });
    return { ...run, spend: { ...run.spend, cost_usd: Math.max(run.spend.cost_usd, cost) } };
  }
}

type Entry<Type> = Extract<JournalEntry, { type: Type }>;

/** Follows one run's entries, and holds only as much as the page shows. */
class RunTally {
  #started: Entry<'run_started'> | undefined;
  #ended: Entry<'run_ended'> | undefined;
  #pause: Entry<'paused'> | undefined;
  #last = '';
  #count = 0;
  readonly #notices: string[] = [];
  readonly #attempts: TimedAttempt[] = [];
  readonly #slots: (TimedAttempt | undefined)[] = [];
  readonly #lastEnded = new Map<string, TimedAttempt>();

  add(entry: JournalEntry): void {
    this.#last = entry.time;
    if (entry.type === 'run_started') this.#started ??= entry;
    else if (entry.type === 'run_ended') this.#ended = entry;
    else if (entry.type === 'paused') this.#pause = entry;
    else if (entry.type === 'resumed') this.#pause = undefined;
    else if (entry.type === 'notice') append(this.#notices, noticeText(entry), MOST_NOTICES);
    else if (entry.type === 'attempt_started') this.#start(entry);
    else if (entry.type === 'attempt_ended') this.#end(entry);
    else if (entry.type === 'set_back') {
      const attempt = this.#lastEnded.get(entry.taskId);
      if (attempt && attempt.set_back === undefined)
        Object.assign(attempt, { set_back: headline(entry.reason), blameless: entry.message ?? entry.limited });
    }
  }

  record(name: string, spend: SpendReport): RunRecord | undefined {
    const [started, ended] = [this.#started, this.#ended];
    if (!started) return undefined;
    // A watching run always ends by being stopped, which is not worth reporting if no work was left.
    const early = ended?.summary?.exit_code === 0 ? undefined : ended?.summary;
    return {
      name,
      start: Date.parse(started.time),
      last: Date.parse(this.#last),
      ended: ended !== undefined,
      stopped: ended ? early?.stopped : this.#pause?.reason,
      cause: this.#pause?.cause,
      jobs: started.jobs,
      budget_usd: started.budget_usd,
      // Sealing may have moved some of its entries.
      spend: ended?.summary?.spend ?? spend,
      attempts: this.#attempts,
      attempt_count: this.#count,
      notices: this.#notices,
    };
  }

  #start({ taskId, attempt: number, mode, step, time }: Entry<'attempt_started'>): void {
    const slots = this.#slots;
    const slot = slots.includes(undefined) ? slots.indexOf(undefined) : Math.min(slots.length, MOST_ATTEMPTS);
    const attempt = { taskId, number, who: mode ?? step, slot, start: Date.parse(time) };
    slots[slot] = attempt;
    this.#count++;
    const dropped = append(this.#attempts, attempt, MOST_ATTEMPTS);
    if (dropped && this.#lastEnded.get(dropped.taskId) === dropped) this.#lastEnded.delete(dropped.taskId);
  }

  #end({ taskId, attempt: number, time, status, outcome }: Entry<'attempt_ended'>): void {
    const attempt = this.#slots.find((held) => held?.taskId === taskId && held.number === number);
    if (!attempt) return;
    Object.assign(attempt, { end: Date.parse(time), status, outcome });
    this.#slots[attempt.slot] = undefined;
    this.#lastEnded.set(taskId, attempt);
  }
}

function noticeText({ taskId, text }: Entry<'notice'>): string {
  return taskId === undefined || text.includes(taskId) ? text : `${taskId}: ${text}`;
}

/** Returns the item that had to make room, if any. */
function append<T>(list: T[], item: T, most: number): T | undefined {
  return list.push(item) > most ? list.shift() : undefined;
}

function sumOf(reports: readonly SpendReport[]): SpendReport {
  const shares = (by: 'by_mode' | 'by_model'): Record<string, Spend> => {
    const sums = new Map<string, Spend>();
    for (const [name, share] of reports.flatMap((report) => Object.entries(report[by])))
      sums.set(name, sumSpend([sums.get(name) ?? noSpend(), share]));
    return Object.fromEntries(sums);
  };
  return { ...sumSpend(reports), by_task: {}, by_mode: shares('by_mode'), by_model: shares('by_model') };
}
