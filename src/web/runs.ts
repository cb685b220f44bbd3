import { basename, join } from 'node:path';
import { headline } from '../base/text.ts';
import type { Spend, SpendReport } from '../core/report/run-event.ts';
import { addToReport, emptySpendReport, noSpend, sumSpend } from '../core/report/spend.ts';
import { spentOf } from '../platform/budget-file.ts';
import { stampOf } from '../platform/files.ts';
import { type JournalEntry, journalFiles, readJournalFile } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import type { RunRecord, Snapshot, TimedAttempt } from './protocol.ts';

const MOST_RUNS = 10;
const MOST_ATTEMPTS = 300;
const MOST_NOTICES = 8;

interface JournalSummary {
  stamp: string;
  spend: SpendReport;
  /** Absent for the journal file of a command or a sync. */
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
    const entries = readJournalFile(path);
    const spend = emptySpendReport();
    for (const entry of entries)
      if (entry.type === 'spent' && entry.usage) addToReport(spend, { ...entry, taskId: undefined });
    return { stamp, spend, run: runOf(basename(path, '.jsonl'), entries, spend) };
  }

  /** Adds the cost of running attempts from the budget file, because the journal has it only once they end. */
  #withCallsSoFar(run: RunRecord): RunRecord {
    const cost = spentOf({ usd: run.budget_usd, file: join(this.#layout.run, 'budgets', run.name) });
    return { ...run, spend: { ...run.spend, cost_usd: Math.max(run.spend.cost_usd, cost) } };
  }
}

function runOf(name: string, entries: readonly JournalEntry[], spend: SpendReport): RunRecord | undefined {
  const started = entries.find((entry) => entry.type === 'run_started');
  if (!started) return undefined;
  const ended = entries.findLast((entry) => entry.type === 'run_ended');
  const pause = entries.findLast((entry) => entry.type === 'paused' || entry.type === 'resumed');
  // A watching run always ends by being stopped, which is not worth reporting if no work was left.
  const early = ended?.summary?.exit_code === 0 ? undefined : ended?.summary;
  const attempts = timelineOf(entries);
  return {
    name,
    start: Date.parse(started.time),
    last: Date.parse((entries.at(-1) ?? started).time),
    ended: ended !== undefined,
    stopped: ended ? early?.stopped : pause?.type === 'paused' ? pause.reason : undefined,
    jobs: started.jobs,
    budget_usd: started.budget_usd,
    spend,
    attempts: attempts.slice(-MOST_ATTEMPTS),
    attempt_count: attempts.length,
    notices: entries.flatMap((entry) => (entry.type === 'notice' ? [entry.text] : [])).slice(-MOST_NOTICES),
  };
}

function timelineOf(entries: readonly JournalEntry[]): TimedAttempt[] {
  const attempts: TimedAttempt[] = [];
  const slots: (TimedAttempt | undefined)[] = [];
  const lastEnded = new Map<string, TimedAttempt>();
  for (const entry of entries) {
    if (entry.type === 'attempt_started') {
      const slot = slots.includes(undefined) ? slots.indexOf(undefined) : slots.length;
      const { taskId, attempt: number, mode, step, time } = entry;
      const attempt = { taskId, number, who: mode ?? step, slot, start: Date.parse(time) };
      slots[slot] = attempt;
      attempts.push(attempt);
    } else if (entry.type === 'attempt_ended') {
      const attempt = slots.find((held) => held?.taskId === entry.taskId && held.number === entry.attempt);
      if (!attempt) continue;
      Object.assign(attempt, { end: Date.parse(entry.time), status: entry.status, outcome: entry.outcome });
      slots[attempt.slot] = undefined;
      lastEnded.set(attempt.taskId, attempt);
    } else if (entry.type === 'set_back') {
      const attempt = lastEnded.get(entry.taskId);
      if (attempt) attempt.set_back ??= headline(entry.reason);
    }
  }
  return attempts;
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
