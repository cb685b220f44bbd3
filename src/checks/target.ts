import type { CheckVerdict } from '../core/report/verdicts.ts';
import type { CommandEvidence } from '../generated/formats.ts';
import type { CheckRun } from './run-check.ts';

/** A folder that holds the code to check, and what is known about that code. */
export interface CheckTarget {
  folder: string;
  signal: AbortSignal;
  /** Identifies the code as it is now, less the live state. Passes are cached by it and the command. */
  codeId?(): Promise<string>;
  /** Identifies what the folder gets besides the code. A pass with another id proves nothing here. */
  roomId?: string;
  /** The project-relative paths that the change touches. If they are absent, every check applies. */
  changed?: string[];
  /** The code before the change, which a failing check is compared with. If it is absent, no failure is excused. */
  base?: Base;
  /** Remembers the code before commands change it. */
  checkpoint?(): Promise<{ rollBack(): Promise<void> }>;
  /** It joins several changes, which are judged apart if it fails. So a failure needs no second run to be believed. */
  isBatch?: boolean;
  /** An agent works on the same code meanwhile, so a failure is only kept, to be looked into once that has stopped. */
  isBesideAgent?: boolean;
  /** It stands in for the check's first run, if the code is still the same. */
  failure?: BatchFailure;
  /** In place there is none, and commands run on whatever the folder holds. */
  room?: CleanRoom;
}

/** A check's failure on several changes or beside an agent, kept for when the change is judged alone. */
export interface BatchFailure {
  command: string;
  codeId?: string;
  run: CheckRun & { beside?: boolean };
  /** The commands that had run in the room by then. */
  ran: string[];
  /** When the batch first failed in this way. */
  seenAt: number;
}

export interface Base {
  commit: string;
  codeId: string;
  roomId?: string;
  /** Calls `use` with a folder that holds the base. */
  visit<T>(use: (target: CheckTarget) => Promise<T>): Promise<T>;
}

/** A folder that holds only what a fresh clone would, and what the commands since then have made. */
export interface CleanRoom {
  /** The commands that have run since it was last cleaned. */
  readonly ran: Set<string>;
  /** Makes the folder ready, if it is not. A cached pass needs no folder, so this waits for the first command. */
  enter(): Promise<void>;
  /** Has the next `enter` start afresh. */
  clean(): void;
  /** Says what the last command did to the files, and undoes its edits. A `fix` command may add files too. */
  collect(options?: { newFiles: boolean }): Promise<Traces>;
}

export interface Traces {
  /** The tracked files that the command changed, relative to the project. */
  edited: string[];
  /** The command may have left build output, which a later command could need. */
  built: boolean;
  /** Makes the edits within the task's bounds part of the code. False if there are none. */
  keep(): boolean;
}

/** `pass` and `flaky` may land. An aborted run is a `fail`. */
export type CheckResult = CheckVerdict & {
  /** Says why the result, though it blocks nothing, proves nothing either. */
  unproven?: string;
  /** What ran, if nothing blocks the landing. */
  commands?: CommandEvidence[];
  failure?: BatchFailure;
};

/** Describes a target that holds no change as its own base, so that it is not prepared a second time. */
export function asBase(target: CheckTarget): Base {
  if (!target.base) throw new Error('In place there is no base.');
  return { ...target.base, visit: (use) => use(target) };
}
