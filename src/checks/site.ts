import type { CheckVerdict } from '../core/report/verdicts.ts';

/** A folder that holds the code to check, and what is known about that code. */
export interface Site {
  folder: string;
  signal: AbortSignal;
  /** Identifies the folder's tree as it is now, less the live state. Passes are cached by it and the command. */
  codeId?(): Promise<string>;
  /** The project-relative paths that the change touches. Without them, every check is called for. */
  changed?: string[];
  /** The code before the change, to judge a red check against. Without it, nothing is excused. */
  base?: {
    commit: string;
    codeId: string;
    /** Lends a folder that holds the base. */
    visit<T>(use: (site: Site) => Promise<T>): Promise<T>;
  };
  /** Taken before a `fix` command. */
  checkpoint?(): Promise<{ rollBack(): Promise<void> }>;
}

/** `pass` and `flaky` may land. An aborted run is a `fail`. */
export type Judgement = CheckVerdict & {
  /** Which check was red before the change, is red still, and could not be compared. */
  unproven?: string;
  /** A `fix` command changed files and helped. The files are left changed, whatever the outcome. */
  fixed?: boolean;
};
