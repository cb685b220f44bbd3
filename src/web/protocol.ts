import type { Problem } from '../base/problem.ts';
import type { Proof } from '../core/report/proof.ts';
import type { PauseCause, SpendReport } from '../core/report/run-event.ts';
import type { Evidence as Checked, FlowDefinition, Question, ResultStatus } from '../generated/formats.ts';
import type { AttemptLog, Turn } from '../project/read/attempt-log.ts';
import type { RequestLine } from '../project/read/requests.ts';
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

export interface RequestCard extends RequestLine, Proof {
  /** The start of its answer, if it was a question. */
  answer?: string;
  pull_url?: string;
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
  /** Its record has been written. */
  has_begun: boolean;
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
  /** A message or a usage limit set it back, and no fault of its own. */
  blameless?: true;
}

export interface RunRecord {
  name: string;
  start: number;
  /** The time of its last entry. */
  last: number;
  ended: boolean;
  /** Why it ended early, or is paused. */
  stopped?: string;
  cause?: PauseCause;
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
  /** Every request, the oldest first. */
  request_list: RequestCard[];
  /** The modes, flows and runners that open tasks name and the project lacks. */
  plan_problems: Problem[];
  /** While the plan has a problem, `tasks` holds its last good state. */
  problems: Problem[];
  /** Why the last run that the page started could not work, until a later one has started. */
  run_failure: Problem[];
  running: boolean;
  /** How many agents work on although their coordinator has gone. */
  unwatched: number;
  attempts: LiveAttempt[];
  run: RunRecord | null;
  earlier_runs: RunRecord[];
  /** Over all runs. */
  spend: SpendReport;
  catalog: { modes: string[]; flows: string[]; default_mode?: string; budget_usd?: number; manual: boolean };
}

/** What has changed: `tasks` holds only the changed ones, and `order` comes when the list of ids has. */
export type Patch = Partial<Snapshot> & { order?: string[] };

/** An attempt whose files are on this machine. */
export interface PastAttempt {
  id: string;
  number: number;
  step: string;
  /** A command has none. */
  mode?: string;
  start: number;
}

export interface AttemptPage extends AttemptLog {
  turns: Turn[];
}

export interface TaskProof extends Proof, Partial<Checked> {
  taskId: string;
  title: string;
}

/** A task that has not started, as a form shows it. */
export interface EditableTask {
  taskId: string;
  description: string;
  details?: string;
  criteria: readonly string[];
  dependencies: string[];
  /** What it may write and run, and the rights that it asks for. */
  rights: string[];
  digest: string;
}

export interface TaskPage extends TaskDetail, Evidence {
  flow?: FlowDefinition;
  diff: string;
  /** Why there is no diff, or not all of it. */
  diff_note?: string;
  outputs: { path: string; is_artifact: boolean }[];
  attempts: PastAttempt[];
  /** Of the finished tasks whose changes the diff holds. */
  proofs: TaskProof[];
  /** For a request or an archived task: itself, its subtasks and its revisions. */
  family?: TaskCard[];
  editable?: EditableTask;
  /** Its subtasks, while they wait for approval. */
  plan?: EditableTask[];
}

/** What "Open pull request" would send. */
export interface PullPreview {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/** Every field is text. `after` has ids a line each, or with commas between them. */
export type Action =
  | { type: 'request'; text: string; budget?: string }
  | { type: 'start'; only?: string; budget?: string }
  | { type: 'stop' }
  | { type: 'add'; description: string; mode?: string; flow?: string; priority?: string; after?: string }
  | {
      type: 'edit';
      id: string;
      description?: string;
      details?: string;
      criteria?: string;
      after?: string;
      was?: string;
    }
  | { type: 'prioritise'; id: string; priority: string }
  | { type: 'retry'; id: string; text?: string }
  | { type: 'cancel' | 'drop' | 'withdraw' | 'dismiss'; id: string }
  | { type: 'tell' | 'revise'; id: string; text: string }
  /** `round` is how many follow-ups the question had when it was shown. */
  | { type: 'answer'; id: string; text: string; round?: string }
  | { type: 'decide'; id: string; choice: string; note?: string; round?: string }
  | { type: 'pull'; as?: string };
