import type { Finding, Priority, Question, ResultStatus, Task, TaskStatus, Tier } from '../../generated/formats.ts';
import type { AnsweredQuestion } from '../question/question.ts';
import type { Usage } from './spend.ts';
import type { CheckVerdict } from './verdicts.ts';

export type Actor = 'coordinator' | 'person';

export type PauseCause = 'budget' | 'broken_file' | 'branch' | 'setup' | 'interrupted';

export interface Spend {
  /** A lower bound if `unknown_cost` is set. */
  cost_usd: number;
  unknown_cost: boolean;
  /** What subscriptions covered, which is no part of `cost_usd`. */
  notional_usd?: number;
  tokens: number;
}

export interface SpendReport extends Spend {
  by_task: Record<string, Spend>;
  by_mode: Record<string, Spend>;
  by_model: Record<string, Spend>;
}

/** A task that is not finished: why, and what the user can do about it. */
export interface WaitReason {
  taskId: string;
  status: TaskStatus;
  reason: string;
  remedy?: string;
}

export interface RunSummary {
  exit_code: 0 | 1 | 2 | 3;
  seconds: number;
  /** Of the tasks that the run was about. */
  counts: Record<TaskStatus, number>;
  /** The tasks that this run finished. */
  finished: string[];
  unproven: { taskId: string; reason: string }[];
  /** The finished tasks that left tests failing which failed before them. */
  excused?: { taskId: string; tests: string[] }[];
  /** The major and critical findings that the finished tasks leave open. */
  findings?: { taskId: string; severity: Finding['severity']; detail: string }[];
  /** What the finished questions were answered with, besides the request's own. */
  answers?: { taskId: string; answer: string }[];
  open: WaitReason[];
  /** Why the run stopped early, with the remedy. */
  stopped?: string;
  /** What the request's own task reported last. */
  answer?: string;
  spend: SpendReport;
}

/** What happens in a project. One union feeds the terminal, the journal and `--json`; later releases add members. */
export type RunEvent =
  | { type: 'run_started'; run: string; jobs: number; in_place: boolean; budget_usd: number }
  | { type: 'triaged'; request: string; route: string; decided_by: 'model' | 'keywords' | 'person'; reason?: string }
  | { type: 'task_added'; taskId: string; description: string; parentTaskId?: string; by: Actor }
  | { type: 'task_removed'; taskId: string; reason: string; by: Actor }
  | {
      type: 'status_changed';
      taskId: string;
      from: TaskStatus;
      to: TaskStatus;
      reason?: string;
      by: Actor;
      /** What the checks and its `verify` said, on the way to Done. */
      evidence?: string[];
    }
  | { type: 'priority_changed'; taskId: string; from: Priority; to: Priority; by: Actor }
  | {
      type: 'attempt_started';
      taskId: string;
      attempt: number;
      step: string;
      mode?: string;
      tier?: Tier;
      runner?: string;
      command?: string;
      /** Who claimed it. */
      holder?: string;
      adopted?: boolean;
      /** The work of this step is being done over. */
      again?: boolean;
    }
  | {
      type: 'attempt_ended';
      taskId: string;
      attempt: number;
      mode?: string;
      status?: ResultStatus;
      outcome?: string;
      summary?: string;
    }
  | {
      type: 'set_back';
      taskId: string;
      reason: string;
      next: string /** By a usage limit, which is no fault of the attempt. */;
      limited?: true;
      /** By a message, which is no fault either. */
      message?: true;
    }
  | { type: 'message'; taskId: string; text: string }
  | { type: 'found'; taskId: string; severity: Finding['severity']; detail: string }
  /** Something that people wait for has begun, or with `seconds` has ended. `name` says which check. */
  | { type: 'phase'; phase: Phase; name?: string; taskId?: string; seconds?: number }
  | { type: 'checking'; taskId: string; what?: 'closing review' }
  | { type: 'checked'; taskId: string; outcome: CheckVerdict['outcome']; reason: string }
  | { type: 'spent'; taskId?: string; mode: string; usage: Usage }
  | { type: 'question_asked'; taskId?: string; question: Question }
  | { type: 'question_answered'; taskId?: string; questionId: string; answer: string; by: Actor; person?: string }
  /** `resumes` marks a fault of the setup that the run waits out. */
  | { type: 'paused'; cause: PauseCause; reason: string; resumes?: boolean }
  | { type: 'resumed' }
  | { type: 'notice'; taskId?: string; text: string }
  | { type: 'activity'; taskId: string; attempt: number; text: string }
  | { type: 'edit'; taskId: string; path: string; diff: string }
  | { type: 'progress'; closed: number; total: number; spend: Spend }
  | { type: 'run_ended'; summary: RunSummary };

export type Phase = 'triage' | 'setup' | 'base' | 'checks';

export type TimedEvent = RunEvent & { time: string };

export function taskAdded({ taskId, description = '', parentTaskId }: Task, by: Actor): RunEvent {
  return { type: 'task_added', taskId, description, parentTaskId, by };
}

export function questionAnswered({
  id,
  taskId,
  asked_by: asker,
  answer,
  settled_by: by = 'person',
  answered_by: person,
}: AnsweredQuestion): RunEvent {
  return {
    type: 'question_answered',
    taskId: taskId ?? asker,
    questionId: id,
    answer,
    by: by === 'person' ? by : 'coordinator',
    ...(by === 'person' && person && { person }),
  };
}
