import type { CheckVerdict } from '../core/report/verdicts.ts';

/** A folder that holds the code to check, and what is known about that code. */
export interface CheckTarget {
  folder: string;
  signal: AbortSignal;
  /** Identifies the folder's tree as it is now, less the live state. Passes are cached by it and the command. */
  codeId?(): Promise<string>;
  /** The project-relative paths that the change touches. If they are absent, every check applies. */
  changed?: string[];
  /** The code before the change, which a failing check is compared with. If it is absent, no failure is excused. */
  base?: {
    commit: string;
    codeId: string;
    /** Calls `use` with a folder that holds the base. */
    visit<T>(use: (target: CheckTarget) => Promise<T>): Promise<T>;
  };
  /** Saves the files before a `fix` command runs. */
  checkpoint?(): Promise<{ rollBack(): Promise<void> }>;
}

/** `pass` and `flaky` may land. An aborted run is a `fail`. */
export type CheckResult = CheckVerdict & {
  /** Names a check that fails both before and after the change, and whose failures could not be compared. */
  unproven?: string;
  /** A `fix` command changed files and helped. The files are left changed, whatever the outcome. */
  fixed?: boolean;
};
