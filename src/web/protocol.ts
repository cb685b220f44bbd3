import type { Problem } from '../base/problem.ts';
import type { SpendReport } from '../core/report/run-event.ts';
import type { FlowDefinition, Question, ResultStatus } from '../generated/formats.ts';
import type { TaskDetail } from '../project/read/show.ts';
import type { TaskLine } from '../project/read/status.ts';
import type { Evidence } from '../project/read/work-summary.ts';

export interface TaskCard extends TaskLine {
  ready?: true;
  /** The task waits for its subtasks, and holds no slot. */
  delegated?: true;
  /** The task waits for an answer, or for a decision on its proposals. */
  asks?: true;
  /** Changes whenever anything about the task does. */
  version: string;
}

export interface OpenQuestion extends Question {
  /** For each option, what the change that it carries would do. */
  effects: string[][];
}

export interface LiveAttempt {
  id: string;
  taskId: string;
  number: number;
  /** The attempt's last line of activity. */
  activity: string;
  /** Grows with its output. */
  bytes: number;
}

export interface TimedAttempt {
  taskId: string;
  number: number;
  /** Its mode, or the step of a command. */
  who: string;
  /** From 0: the first that was free when it started. */
  slot: number;
  start: number;
  end?: number;
  status?: ResultStatus;
  outcome?: string;
  /** Why the attempt's result was refused. */
  set_back?: string;
}

export interface RunRecord {
  name: string;
  start: number;
  /** The time of its last entry. */
  last: number;
  ended: boolean;
  /** Why it ended early, or is paused. */
  stopped?: string;
  jobs: number;
  budget_usd: number;
  spend: SpendReport;
  /** The latest, of `attempt_count`. */
  attempts: TimedAttempt[];
  attempt_count: number;
  notices: string[];
}

/** All that the page shows of a project, but for a task's own page. */
export interface Snapshot {
  project: { name: string; goal?: string; archived: number };
  tasks: TaskCard[];
  longest_path: string[];
  questions: OpenQuestion[];
  /** Dismissed questions that have not returned yet. They can still be answered. */
  dismissed: OpenQuestion[];
  /** Requests that wait for triage. */
  requests: string[];
  /** While the plan has a problem, `tasks` holds its last good state. */
  problems: Problem[];
  /** Why the last run that the page started could not work. */
  run_failure: Problem[];
  running: boolean;
  attempts: LiveAttempt[];
  run: RunRecord | null;
  earlier_runs: RunRecord[];
  /** Over all runs. */
  spend: SpendReport;
  catalog: { modes: string[]; flows: string[]; default_mode?: string; budget_usd?: number; manual: boolean };
}

/** What has changed: `tasks` holds only the changed ones, and `order` comes when the list of ids has. */
export type Patch = Partial<Snapshot> & { order?: string[] };

export interface TaskPage extends TaskDetail, Evidence {
  flow?: FlowDefinition;
  diff: string;
  /** Why there is no diff, or not all of it. */
  diff_note?: string;
  outputs: { path: string; is_artifact: boolean }[];
}

export type Action =
  | { type: 'request'; text: string }
  | { type: 'start'; only?: string }
  | { type: 'stop' }
  | { type: 'add'; description: string; mode?: string; flow?: string; priority?: string; after?: string }
  | { type: 'prioritise'; id: string; priority: string }
  | { type: 'retry'; id: string }
  | { type: 'cancel'; id: string }
  | { type: 'answer'; id: string; text: string }
  | { type: 'dismiss'; id: string };
