import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OverviewDocument } from '../formats/overview/document.ts';
import type { Task } from '../generated/formats.ts';
import { discard, makeFolder, readIfPresent, stampOf, writeDurably } from '../platform/files.ts';
import { branchIn, findHeadFile } from '../platform/git-head.ts';
import { appendLines, readLines } from '../platform/json-lines.ts';
import { packageFile } from '../platform/package-files.ts';
import type { Layout } from './layout.ts';
import { ensureRunFolder } from './run-folder.ts';

/** A smaller plan is checked in a few milliseconds. */
const LARGE_PLAN_BYTES = 100_000;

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
    return `${stampOf(this.copy)} ${basisOf(archived)}`;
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

/** A copy of a large plan that someone else saved, kept once it is found plain, so that only one command checks it. */
export class CheckedCopy {
  readonly #layout: Layout;
  readonly #file: string;
  readonly #bytes: Buffer;
  #isKept = false;

  constructor(layout: Layout, bytes: Buffer) {
    this.#layout = layout;
    this.#file = join(layout.run, 'checked-plan');
    this.#bytes = bytes;
  }

  isPlain(archived: ReadonlySet<string>): boolean {
    if (this.#bytes.length < LARGE_PLAN_BYTES) return false;
    try {
      const [kept, basis] = [readIfPresent(this.#file), Buffer.from(basisOf(archived))];
      this.#isKept = !!kept?.subarray(0, basis.length).equals(basis) && kept.subarray(basis.length).equals(this.#bytes);
    } catch {
      // The plan is checked again, as it would be with no copy.
    }
    return this.#isKept;
  }

  keep({ plainBeside }: Pick<OverviewDocument, 'plainBeside'>): void {
    if (!plainBeside || this.#isKept || this.#bytes.length < LARGE_PLAN_BYTES) return;
    try {
      ensureRunFolder(this.#layout);
      writeDurably(this.#file, Buffer.concat([Buffer.from(basisOf(plainBeside)), this.#bytes]));
    } catch {
      // A folder that cannot be written is only read more slowly.
    }
  }
}

/** What else a plan's being plain rests on: this installation of taskbus, and the archived ids. */
function basisOf(archived: ReadonlySet<string>): string {
  return JSON.stringify([stampOf(packageFile('package.json')), ...archived]);
}

export function planMemoryFolder({ run }: Layout, branch: string | undefined): string {
  return join(run, 'plans', branch === undefined ? 'no branch' : encodeURIComponent(branch));
}
