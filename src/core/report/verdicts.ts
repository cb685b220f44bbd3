import type { Findings } from './proof.ts';

/** What a failure says of a cause that is not the task's own. */
export interface Cause {
  /** No agent can fix this, so the run pauses. It includes the remedy. */
  fault?: string;
  /** The output of a command that may have failed whatever the change, which tasks that fail alike would show. */
  symptom?: string;
}

/** What came of running the project's checks as a step of a flow. */
export interface CheckVerdict extends Cause {
  /** `skipped`: no such check is configured. */
  outcome: 'pass' | 'fail' | 'flaky' | 'timeout' | 'skipped';
  /** One line that names the check. */
  reason: string;
  /** The command and the end of its output, for the next brief. */
  details?: string;
  /** The checks that block nothing, although they are red. */
  red?: string[];
  /** A `fix` command or the check itself changed files. The files are left changed, whatever the outcome. */
  fixed?: boolean;
  /** They did not simply pass beside an agent, and must be run again alone. */
  undecided?: true;
  /** The tip of the branch, on which the task's work was checked. */
  commit?: string;
  /** In place there is no commit, and this identifies the files that were checked. */
  folderDigest?: string;
}

/** What came of checking a task's change and putting it on the user's branch. */
export type Landing =
  /** In place there is no commit. */
  | ({ kind: 'landed'; commit?: string } & Findings)
  /** There is no change to land, and `verify` passed. Only git can know this. */
  | ({ kind: 'empty' } & Findings)
  /**
   * Nothing failed, and the user must approve first. `unjudged` is a moved bar that got no second opinion. With no
   * `diffStat` there is no change.
   */
  | ({ kind: 'checked'; diffStat?: string; unjudged?: { id: string; details: string } } & Findings)
  /** A check, a hook or a conflict sends it back to the task's mode. `input` identifies the refused code. */
  | {
      kind: 'refused';
      reason: string;
      details?: string;
      input?: string;
      symptom?: Cause['symptom'];
      blameless?: boolean;
    }
  /** Something of the user's is in the way. It lands later, with no new attempt. */
  | { kind: 'held'; reason: string; fault?: Cause['fault'] }
  /** Only the user can go on: a secret, files that may hold edits of theirs (`unsure`), or a broken environment. */
  | { kind: 'halted'; reason: string; details?: string; secret?: true; unsure?: true };
