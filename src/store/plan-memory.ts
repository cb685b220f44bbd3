import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OverviewDocument } from '../formats/overview/document.ts';
import type { Task } from '../generated/formats.ts';
import { discard, makeFolder, readIfPresent, stampOf } from '../platform/files.ts';
import { branchIn, findHeadFile } from '../platform/git-head.ts';
import { appendLines, readLines } from '../platform/json-lines.ts';
import { packageFile } from '../platform/package-files.ts';
import type { Layout } from './layout.ts';

/** The tasks that one cycle of the coordinator changed. */
export interface LogEntry {
  revision: number;
  tasks: Task[];
}

/**
 * What taskbus knows of the plan besides the overview: a copy of the file as it last saw it, by which a stale save is
 * recognised, and a log of what the coordinator has decided since. Each branch has its own, as it has its own plan.
 */
export class PlanMemory {
  readonly headFile: string | undefined;
  readonly branch: string | undefined;
  readonly folder: string;
  readonly copy: string;
  readonly #log: string;
  readonly #plainMark: string;

  constructor(layout: Layout) {
    this.headFile = findHeadFile(layout.root);
    this.branch = branchIn(this.headFile);
    this.folder = planMemoryFolder(layout, this.branch);
    this.copy = join(this.folder, 'last-seen.json');
    this.#log = join(this.folder, 'log.jsonl');
    this.#plainMark = join(this.folder, 'plain');
  }

  /** Read these in this order, and before the overview, so that without a lock the overview is never the older one. */
  read(): { log: LogEntry[]; lastSeen: Buffer | undefined } {
    return { log: readLines<LogEntry>(this.#log), lastSeen: readIfPresent(this.copy) };
  }

  /** Returns once the entry is on the disk. */
  append(entry: LogEntry): void {
    appendLines(this.#log, [entry], { sync: true });
  }

  /** The caller holds the overview's lock. Losing the copy loses only a safeguard, so a failure is passed over. */
  remember({ bytes, plainBeside }: Pick<OverviewDocument, 'bytes' | 'plainBeside'>): void {
    const temporary = `${this.copy}.tmp`;
    try {
      makeFolder(this.folder);
      writeFileSync(temporary, bytes);
      discard(this.#plainMark);
      renameSync(temporary, this.copy);
      if (plainBeside) writeFileSync(this.#plainMark, this.#markFor(plainBeside));
    } catch {
      discard(temporary);
    }
  }

  /** Whether this taskbus found the copy plain. Checking a large plan again takes a third of a command's time. */
  isPlain(archived: ReadonlySet<string>): boolean {
    return readIfPresent(this.#plainMark)?.toString() === this.#markFor(archived);
  }

  #markFor(archived: ReadonlySet<string>): string {
    return JSON.stringify([stampOf(this.copy), stampOf(packageFile('package.json')), ...archived]);
  }

  /** Only the coordinator may call this, once the overview holds everything in the log. */
  clearLog(): void {
    discard(this.#log);
  }

  /** For a plan that starts from nothing. */
  forget(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function planMemoryFolder({ run }: Layout, branch: string | undefined): string {
  return join(run, 'plans', branch === undefined ? 'no branch' : encodeURIComponent(branch));
}
