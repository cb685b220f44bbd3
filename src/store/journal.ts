import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { RunEvent, TimedEvent } from '../core/report/run-event.ts';
import { discard, namesIn, readIfPresent, writeDurably } from '../platform/files.ts';
import { mayBeSwitching } from '../platform/git-head.ts';
import { appendLines, readLines } from '../platform/json-lines.ts';
import type { Layout } from './layout.ts';
import { PlanMemory } from './plan-memory.ts';
import { compactTime } from './run-folder.ts';

/** `user` is the account that ran the command, for what a person did by one. */
export type JournalEntry = TimedEvent & { user?: string };

/** What only a live view needs. */
const FLEETING = new Set<RunEvent['type']>(['activity', 'edit', 'checking', 'progress']);
/** A run in which nothing else happens leaves no file. */
const FRAMING = new Set<RunEvent['type']>(['run_started', 'run_ended', 'notice', 'paused', 'resumed']);

/** What readers reach into. A line that lacks one of these was damaged, as by a merge or by hand, and is passed over. */
const TEXTS: Partial<Record<RunEvent['type'], string[]>> = {
  task_added: ['taskId', 'description'],
  task_removed: ['taskId', 'reason'],
  status_changed: ['taskId', 'to'],
  attempt_started: ['taskId'],
  attempt_ended: ['taskId'],
  set_back: ['taskId', 'reason'],
  checked: ['taskId', 'reason'],
  spent: ['mode'],
  question_asked: ['question.question'],
  question_answered: ['answer'],
  notice: ['text'],
};
const OBJECTS: typeof TEXTS = { spent: ['usage'], run_ended: ['summary.spend'] };

/** The journal of one run. */
export class RunJournal {
  readonly #name: string;
  #folder: string;
  #waiting: JournalEntry[] = [];
  #worthKeeping = false;
  #written = false;

  constructor(layout: Layout, run: string) {
    this.#name = `${run}.jsonl`;
    this.#folder = layout.journal;
  }

  add(event: TimedEvent): void {
    if (FLEETING.has(event.type)) return;
    this.#worthKeeping ||= !FRAMING.has(event.type);
    this.#waiting.push(event.type === 'run_started' ? { ...event, user: userName() } : event);
  }

  flush(): void {
    if (!this.#worthKeeping || this.#waiting.length === 0) return;
    appendLines(join(this.#folder, this.#name), this.#waiting);
    this.#waiting = [];
    this.#written = true;
  }

  /** A switch of branches removes files before it changes any, so this can be the first sign of one. */
  isTakenByGit(headFile: string | undefined): boolean {
    const path = join(this.#folder, this.#name);
    return this.#written && headFile !== undefined && !existsSync(path) && mayBeSwitching(headFile, path);
  }

  /** For a run that ends while git is on another branch, where a new file would be in the way of switching back. */
  park(memory: PlanMemory): void {
    this.#folder = parkedIn(memory);
  }
}

/** Brings what was parked for this branch into the journal. */
export function unparkJournals(layout: Layout): void {
  const folder = parkedIn(new PlanMemory(layout));
  for (const name of namesIn(folder)) {
    appendLines(join(layout.journal, name), readLines(join(folder, name)));
    discard(join(folder, name));
  }
}

function parkedIn(memory: PlanMemory): string {
  return join(memory.folder, 'journal');
}

/** Commands share a file a day. It is this clone's and this branch's alone, so that git never has to merge it. */
export function journalCommand(layout: Layout, events: readonly RunEvent[]): void {
  const now = new Date();
  const tokenFile = join(new PlanMemory(layout).folder, 'journal-token');
  const token = readIfPresent(tokenFile)?.toString() || Math.random().toString(36).slice(2, 8);
  if (readIfPresent(tokenFile) === undefined) writeDurably(tokenFile, token);
  const entries = events.map((event): JournalEntry => ({ time: now.toISOString(), ...event, user: userName() }));
  appendLines(join(layout.journal, `${compactTime(now).slice(0, 8)}-commands-${token}.jsonl`), entries);
}

/** The entries of every run and command, the oldest first. */
export function readJournal(layout: Layout): JournalEntry[] {
  return journalFiles(layout)
    .flatMap(readJournalFile)
    .sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)));
}

export function journalFiles(layout: Layout): string[] {
  return namesIn(layout.journal)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(layout.journal, name));
}

export function readJournalFile(path: string): JournalEntry[] {
  return readLines<JournalEntry>(path).filter(isWhole);
}

function isWhole(entry: JournalEntry): boolean {
  const holds = (kind: string, paths: readonly string[] = []): boolean =>
    paths.every((path) => {
      const value = path.split('.').reduce<unknown>((at, key) => (at as Record<string, unknown> | null)?.[key], entry);
      return value !== null && typeof value === kind;
    });
  return (
    holds('string', ['time', 'type']) &&
    !FLEETING.has(entry.type) &&
    holds('string', TEXTS[entry.type]) &&
    holds('object', OBJECTS[entry.type])
  );
}

export function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
