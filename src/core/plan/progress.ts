import { withoutUndefined } from '../../base/text.ts';
import type { Progress, RunningAttempt, Task } from '../../generated/formats.ts';

/** A key that is set to undefined is removed. */
export type ProgressPatch = Partial<Omit<Progress, 'revision' | 'status'>>;

/** How long a field holds. `RESET` says which events end each lifetime. */
type Lifetime =
  /** The field lasts as long as the task does. */
  | 'task'
  /** The field lasts from a start to the next restart, and still describes the task when it is Done. */
  | 'round'
  /** The field describes work that has not landed. A restart goes on from that work, so only Done ends it. */
  | 'keptWork'
  /** The field describes this round's change, until it is Done or restarted. */
  | 'change'
  /** The field counts tries against a limit. Only the user grants more. */
  | 'allowance'
  /** The field counts visits to steps, which is both a limit and a part of the task's place in its flow. */
  | 'loop'
  /** The field is part of the task's place in its flow. */
  | 'flow'
  /** The field belongs to the subtasks that the current step planned. */
  | 'subtaskPlan'
  /** The field belongs to work in the user's folder, until that lands or is given up. */
  | 'folderWork'
  /** The field belongs to one try at landing. */
  | 'landing'
  /** The field holds the user's consent to the change as it now stands. */
  | 'approval'
  /** The field names a running job or an open question. */
  | 'activity'
  /** The field says why the task is Cancelled. */
  | 'cancellation'
  /** The field lasts until the engine next applies a status that the user set. */
  | 'manualStatus';

/** The compiler refuses a field of the schema that has no line here. */
const LIFETIMES: Record<keyof ProgressPatch, Lifetime> = {
  initial: 'task',
  obeyed: 'task',
  priorities: 'task',
  added: 'task',
  origin: 'task',
  outside_plan: 'task',
  untrusted: 'task',
  asks: 'task',
  issue: 'task',
  request: 'task',
  revises: 'task',
  requested_by: 'task',
  former_ids: 'task',
  since: 'task',
  feedback: 'task',
  fix_up: 'task',
  title: 'task',
  messages: 'task',
  proposal: 'task',
  attempts: 'task',
  last_attempt: 'task',
  conversation: 'task',
  digests: 'task',
  commit: 'task',
  evidence: 'task',
  findings: 'task',
  assumptions: 'task',
  premises: 'task',
  cost_usd: 'task',
  notional_usd: 'task',
  cost_unknown: 'task',
  tokens: 'task',

  wrote: 'round',
  writer: 'round',
  reported: 'round',
  basis: 'round',
  specs: 'round',
  no_changes: 'round',
  folded_into: 'round',
  landed_files: 'round',
  unproven: 'round',
  review: 'round',
  answer: 'round',

  ran_command: 'keptWork',
  from_folder: 'keptWork',
  holds_notes: 'keptWork',
  resolves: 'keptWork',

  validated: 'change',
  sent_back_empty: 'change',
  after: 'change',
  in_place: 'change',
  outside: 'change',

  started: 'allowance',
  free_steps: 'allowance',
  failures: 'allowance',
  rejected_plans: 'allowance',
  rung: 'allowance',
  supervised: 'allowance',
  failure_digest: 'allowance',

  visits: 'loop',

  step: 'flow',
  phase: 'flow',
  stage: 'flow',
  detour: 'flow',
  branches: 'flow',
  override: 'flow',
  interrupted: 'flow',
  researching: 'flow',
  not_before: 'flow',
  claim: 'flow',
  blocked_by: 'flow',
  error: 'flow',
  last_failure: 'flow',
  overlapped: 'flow',

  outcome: 'subtaskPlan',
  rationale: 'subtaskPlan',

  snapshot: 'folderWork',

  landing: 'landing',
  by_hand: 'landing',
  passes: 'landing',
  overlap: 'landing',

  approved: 'approval',
  secret_allowed: 'approval',
  whole_files: 'approval',
  moved_bar: 'approval',

  running: 'activity',
  question: 'activity',
  proposals: 'activity',

  blocker: 'cancellation',
  cancelled_with: 'cancellation',

  ordered: 'manualStatus',
  rewound: 'manualStatus',
  dropped: 'manualStatus',
};

const PLACE_IN_FLOW: Lifetime[] = ['flow', 'loop', 'subtaskPlan', 'folderWork', 'landing', 'approval'];

/** The patch that clears what each event ends. */
export const RESET = {
  /** The task's jobs are stopped, and its questions closed. */
  stop: ending('activity'),
  /** The task's subtasks have finished, or their plan was set aside. */
  endSubtaskPlan: ending('subtaskPlan'),
  /** The task's change has landed ahead of its subtasks. */
  landEarly: ending('approval', 'folderWork'),
  /** The change goes back to the step that wrote it. */
  sendBack: ending('landing', 'approval'),
  /** The user asks for more tries at the current step. */
  tryAgain: ending('allowance', 'loop'),
  /** The user retries a parent, which goes on with the subtasks that it has. */
  resumeParent: ending('allowance'),
  leaveFlow: ending(...PLACE_IN_FLOW),
  finish: ending(...PLACE_IN_FLOW, 'change', 'keptWork'),
  restart: ending(...PLACE_IN_FLOW, 'change', 'allowance', 'round'),
  uncancel: ending('cancellation'),
  applyManualStatus: ending('manualStatus'),
} as const;

/** `progress.outcome` holds this when the step that planned the subtasks declared no outcome. */
export const NO_OUTCOME = '';

/** What a task is doing, with only the fields that have a meaning at that stage. */
export type TaskStage =
  /** The task is outside its flow: it has not begun, it is over, or someone else works on it. */
  | { kind: 'idle' }
  | { kind: 'due'; lastError?: string }
  | { kind: 'running'; step?: string; attempts: readonly RunningAttempt[] }
  | { kind: 'checking' }
  | { kind: 'question'; questionId?: string; headline?: string }
  | { kind: 'children' }
  | { kind: 'landing' }
  | { kind: 'held'; reason?: string };

export function stageOf({ progress }: Pick<Task, 'progress'>): TaskStage {
  switch (progress?.stage) {
    case undefined:
      return { kind: 'idle' };
    case 'due':
      return { kind: 'due', lastError: progress.error };
    case 'running':
      return { kind: 'running', step: stepNameOf({ progress }), attempts: progress.running ?? [] };
    case 'question':
      return { kind: 'question', questionId: progress.question, headline: progress.error };
    case 'held':
      return { kind: 'held', reason: progress.error };
    case 'checking':
    case 'children':
    case 'landing':
      return { kind: progress.stage };
  }
}

export function progressOf(task: Task): Progress {
  return (
    task.progress ?? { revision: 0, status: task.status, ...(task.status !== 'Pending' && { initial: task.status }) }
  );
}

/** Raises the task's revision, so that saving an older copy of the overview cannot undo the patch. */
export function withProgress(task: Task, patch: ProgressPatch): Task {
  const progress = progressOf(task);
  return { ...task, progress: withoutUndefined({ ...progress, ...patch, revision: progress.revision + 1 }) };
}

/** The step that the task stands at: its detour's, if it is on one. */
export function stepNameOf({ progress }: Pick<Task, 'progress'>): string | undefined {
  return progress?.detour?.step ?? progress?.step;
}

/** Whether the current step has planned subtasks that have yet to finish. */
export function hasSubtaskPlan({ progress }: Task): boolean {
  return progress?.outcome !== undefined;
}

/** Whether those subtasks still wait for their parent's change to land, or for approval. */
export function hasUnreleasedPlan(task: Task): boolean {
  return hasSubtaskPlan(task) && task.progress?.stage !== 'children';
}

/** Whether the task has, or may have, changed something outside `.state/`. */
export function mayHaveChangedProject({ progress }: Task): boolean {
  return progress?.wrote === true || progress?.ran_command === true;
}

/** Whether a result file has named files in the user's folder that have yet to land. */
export function hasOutsideWork({ progress }: Task): boolean {
  return progress?.outside?.files !== undefined;
}

/** Whether the user vouches for the work. Anyone can write a result file, so its files are judged as an agent's are. */
export function isVouchedFor(task: Task): boolean {
  return task.progress?.by_hand !== undefined && !hasOutsideWork(task);
}

/** What has come of git taking the plan back to before the task was finished. */
export function rewindOf({ progress }: Task): 'none' | 'unasked' | 'rerun' {
  if (progress?.rewound === undefined) return 'none';
  return progress.rewound ? 'unasked' : 'rerun';
}

/** The ids of the questions that the task waits on. */
export function questionsOf({ progress }: Task): string[] {
  return [progress?.question ?? [], progress?.proposals ?? []].flat();
}

function ending(...lifetimes: Lifetime[]): ProgressPatch {
  const fields = Object.entries(LIFETIMES).filter(([, lifetime]) => lifetimes.includes(lifetime));
  return Object.fromEntries(fields.map(([field]) => [field, undefined]));
}
