import { messageOf, TaskbusError } from '../base/problem.ts';
import type { Access, AttemptChange } from '../checks/access.ts';
import type { Config } from '../core/catalog/catalog.ts';
import type { Cause, CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { Task } from '../generated/formats.ts';
import type { Authorship } from '../git/branch/commit-message.ts';
import type { Layout } from '../store/layout.ts';
import type { PhaseEvent } from './phases.ts';

/**
 * Gives tasks a folder to work in and delivers their work to the user, either in place or through git worktrees. A
 * failure of one task is returned as a value. Calls for different tasks may overlap.
 */
export interface Workspaces {
  readonly inPlace: boolean;
  /** Finishes or undoes what a killed coordinator left half done. `busy` lists the folders that attempts still use. */
  recover(busy: readonly string[]): Promise<void>;
  /** Whether a check has failed, and it is not known yet if that is the change's fault or a common cause. */
  readonly isInDoubt: boolean;

  /** Checks the preconditions of a run, and throws a TaskbusError if it should not start. Slow ones go on beside the first work. */
  prepare(preparation?: Preparation): Promise<void>;

  /** Throws a TaskbusError while something would still stop every task. It spends nothing, and says nothing. */
  probe(): Promise<void>;
  /**
   * Lends a folder that holds the task's kept work on top of what has landed. Calls for one task share the folder
   * until each has closed it. Throws a TaskbusError if the environment is broken, as when `setup` fails.
   */
  open(taskId: string, needsSetup?: boolean): Promise<Workspace>;
  /** Begins to set up folders for the attempts that a plan will bring. A failure is left for `open` to find. */
  warm(): void;
  /** As `open`, for a claim. Its holder may go on editing after it is closed, so no attempt gets that folder. */
  openForClaim(taskId: string): Promise<Workspace>;
  /** Keeps what an attempt did, however it ended, and takes the folder back. Safe to repeat after a crash. */
  close(taskId: string, folder: string, access: Access): Promise<AttemptChange>;
  /**
   * Like `close`, for work done in the user's own folder. It keeps only the edits since the snapshot in the files that `paths` name, in the
   * forms that `output_references` allows. It changes none of the user's files, and is safe to repeat.
   */
  takeFromFolder(
    taskId: string,
    paths: readonly string[],
    access: Access,
    report?: FolderReport,
  ): Promise<AttemptChange>;
  /** Runs `all` checks (and the task's `verify`) or a named one on the task's work, landing nothing. */
  check(request: CheckRequest): Promise<CheckVerdict>;
  /** Checks and lands. Requests that overlap are checked in batches. A repeated `id` lands nothing twice. */
  land(request: LandingRequest): Promise<Landing | MovedBar>;
  /** Commits the live state, if the config allows and it has changed. Never throws. */
  commitState(): Promise<void>;
  /** Ends the commands that are still running, and resolves once no landing is half done. */
  dispose(): Promise<void>;
}

export interface Preparation {
  /** The absolute path of a file whose text is given to agents, and which so need not be committed. */
  quoted?: string;
  /** A task that the run is about to take, whose commit message is tried on the hooks. */
  task?: Task;
  /** The run is stopping. */
  signal?: AbortSignal;
  /** How many attempts may run at a time. */
  jobs?: number;
  /** Triage comes first, so nothing is waited for here. */
  isTriaged?: boolean;
  /** Gets what would stop every task, if that turns up after `prepare` has returned. */
  onLateFault?(error: TaskbusError): void;
}

export interface WorkspacesOptions {
  layout: Layout;
  config: Config;
  /** A check or a hook that fails on unchanged code does not stop the run. */
  keepGoing?: boolean;
  /** Shows the user a message of one or two lines. */
  notice(text: string): void;
  onPhase?(event: PhaseEvent): void;
}

export interface Workspace {
  /** The project's folder within the worktree. */
  folder: string;
  /** Files that hold conflict markers for the attempt to resolve. */
  conflicts: string[];
}

export interface FolderReport {
  /** The id of the folder's snapshot from before the work. */
  snapshot?: string;
  /** The id of the claim that reports. */
  attempt?: string;
  /** Identifies the result file that names the files, if no claim reported them. */
  takenFor?: string;
  /** The files are all of the task's work, whatever an attempt has left. */
  replacesWork?: boolean;
}

export interface CheckRequest {
  task: Task;
  which: string;
  /** Failures are excused only if this commit has them too. The default is the tip of the branch. */
  since?: string;
  signal: AbortSignal;
  /** Is called if the checks will be slow, so that a judge can start. Unless they then simply pass, they are `undecided`. */
  onSlow?(): void;
}

export interface LandingRequest extends Authorship {
  id: string;
  task: Task;
  /** What they have landed is the task's own work, and so excuses no failure. */
  subtasks?: readonly Task[];
  /** False when a step lands its change ahead of its subtasks: `verify` then waits for the end. */
  final: boolean;
  /** Whether a step could write outside `.state/`. In place, the project's checks are skipped if none could. */
  wrote: boolean;
  /** Stop at `checked` if there is a change. */
  needsApproval: boolean;
  /** Stop at `checked` if the change cannot be proven. */
  needsProof?: boolean;
  /** What came of asking for a second opinion on the moved bar with this id. */
  opinion?: { id: string; approved: boolean; why: string };
  /** The files from `takeFromFolder` are committed, and do not block the landing as long as they are unchanged. */
  fromFolder?: boolean;
  snapshot?: FolderReport['snapshot'];
  /** A result file that no claim asked for. Its files have yet to be taken from the user's folder. */
  result?: Omit<FolderReport, 'snapshot'> & { access: Access };

  /** The task was cancelled or the run is stopping: land nothing that has not begun to land. */
  signal: AbortSignal;
}

/** The change passes, but no longer the tests that it was held to. It lands once someone else has accepted that. */
export interface MovedBar {
  kind: 'moved';
  id: string;
  /** One sentence for each way in which the bar has moved. */
  moves: string[];
  /** The old tests that no longer pass or run, and the output of the commands that fail with them. */
  tests: string[];
  outputs: string[];
  testDiff: string;
  codeDiff: string;
  tree: string;
}

export const STOPPED: Landing = { kind: 'held', reason: 'Its checks were stopped before they finished.' };

export function checksNotRun(error: unknown): CheckVerdict {
  return { outcome: 'fail', reason: 'The checks could not be run.', details: messageOf(error), ...faultIn(error) };
}

/** An error that has a remedy for the user is one that no agent can fix. */
function faultIn(error: unknown): Pick<Cause, 'fault'> {
  return error instanceof TaskbusError ? { fault: error.message } : {};
}
