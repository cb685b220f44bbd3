import type { Access, AttemptChange } from '../checks/access.ts';
import type { Config } from '../core/catalog/catalog.ts';
import type { CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { Task } from '../generated/formats.ts';
import type { Layout } from '../store/layout.ts';

/**
 * Where tasks work, and how their work reaches the user: in place, or through git worktrees.
 * A failure that belongs to one task comes back as a value. Calls for different tasks may overlap.
 */
export interface Workspaces {
  readonly inPlace: boolean;
  /** Finishes or undoes what a killed coordinator left half done. `busy`: folders where its attempts still are. */
  recover(busy: readonly string[]): Promise<void>;
  /**
   * What must hold before any spend. Throws a TaskbusError if the run should not start.
   * `quoted`: the absolute path of a file whose text agents are given, so that it need not be committed.
   */
  prepare(quoted?: string): Promise<void>;
  /**
   * Lends a folder that holds the task's kept work on top of what has landed. Calls for one task share the folder
   * until each has closed it. Throws a TaskbusError if the environment is broken, as when `setup` fails.
   */
  open(taskId: string, needsSetup?: boolean): Promise<Workspace>;
  /** Keeps what an attempt did, however it ended, and takes the folder back. Safe to repeat after a crash. */
  close(taskId: string, folder: string, access: Access): Promise<AttemptChange>;
  /**
   * As `close`, for work done in the person's own folder: keeps the uncommitted files that `paths` name, in the forms
   * of `output_references`, and no others. Changes none of their files. Safe to repeat.
   */
  takeFromFolder(taskId: string, paths: readonly string[], access: Access): Promise<AttemptChange>;
  /** Runs `all` checks (and the task's `verify`) or a named one on the task's work, landing nothing. */
  check(request: CheckRequest): Promise<CheckVerdict>;
  /** Checks and lands. Requests that overlap are checked in batches. A repeated `id` lands nothing twice. */
  land(request: LandingRequest): Promise<Landing>;
  /** Commits the live state, if the config allows and it has changed. Never throws. */
  commitState(reason: string): Promise<void>;
  /** Ends the commands that are still running, and resolves once no landing is half done. */
  dispose(): Promise<void>;
}

export interface WorkspacesOptions {
  layout: Layout;
  config: Config;
  /** Tells the person something, in one or two lines. */
  notice(text: string): void;
}

export interface Workspace {
  /** The project's folder within the worktree. */
  folder: string;
  /** Files that hold conflict markers for the attempt to resolve. */
  conflicts: string[];
}

export interface CheckRequest {
  task: Task;
  which: string;
  signal: AbortSignal;
}

export interface LandingRequest {
  id: string;
  task: Task;
  /** False when a step lands its change ahead of its subtasks: `verify` then waits for the end. */
  final: boolean;
  /** Whether a step could write outside `.state/`. In place, the project's checks are skipped if none could. */
  wrote: boolean;
  /** Stop at `checked` if there is a change. */
  needsApproval: boolean;
  /** What `takeFromFolder` took does not hold this landing while it is as it was taken, and ends up committed. */
  fromFolder?: boolean;
  /** For the commit message. */
  mode?: string;
  summary?: string;
  /** The task was cancelled or the run is stopping: land nothing that has not begun to land. */
  signal: AbortSignal;
}
