import { withoutUndefined } from '../../base/text.ts';
import type { Overview, Progress, Task, TaskStatus } from '../../generated/formats.ts';
import { progressOf } from './progress.ts';
import { isClosed, isDone } from './statuses.ts';

const REMEMBERED_STATUSES = 4;

/** The newest state that taskbus has seen or made. */
export interface Known {
  tasks: ReadonlyMap<string, Task>;
  revision: number;
  /** Tasks whose latest progress was never written to the overview, so that no save can hold it. */
  unwritten: ReadonlySet<string>;
  archived: ReadonlySet<string>;
}

export interface Reconciled {
  overview: Overview;
  /** The tasks that the save would have taken back to an earlier state, or dropped. */
  behind: Task[];
}

/**
 * Merges a saved overview with what taskbus knows. The save decides definitions and changed statuses. Progress and
 * tasks that are newer than the save are put back. If git `rewound` the file, the tasks that it dropped stay dropped,
 * and a finished task that now looks open is marked for a question, because its code may have gone too.
 */
export function reconcile(saved: Overview, known: Known, rewound = false): Reconciled {
  const behind: Task[] = [];
  const savedRevision = saved.revision ?? 0;
  const tasks = new Map<string, Task>();
  for (const task of saved.tasks) {
    const mine = known.tasks.get(task.taskId);
    if (!mine && known.archived.has(task.taskId) && savedRevision < known.revision) continue;
    const isStale = mine !== undefined && revisionOf(task) < revisionOf(mine) - unwrittenLead(known, task, mine);
    if (isStale) behind.push(mine);
    tasks.set(task.taskId, mine ? merge(task, mine, known.unwritten.has(task.taskId), rewound && isStale) : task);
  }
  for (const mine of known.tasks.values()) {
    if (tasks.has(mine.taskId) || (mine.progress?.added ?? 0) <= savedRevision) continue;
    const isNew = known.unwritten.has(mine.taskId) && !rewound;
    if (!isNew) behind.push(mine);
    // Subtasks were paid for, so they stay for as long as their parent does.
    if (!rewound || tasks.has(mine.parentTaskId ?? '')) tasks.set(mine.taskId, mine);
  }
  const revision = Math.max(savedRevision, known.revision) || saved.revision;
  return { overview: withoutUndefined({ ...saved, revision, tasks: [...tasks.values()] }), behind };
}

/** Records that this status, saved at this revision, has been applied, so that saving the same buffer again does nothing. */
export function withObeyed(progress: Progress, revision: number, status: TaskStatus): string[] {
  return [...new Set([...(progress.obeyed ?? []), `${revision}:${status}`])].slice(-REMEMBERED_STATUSES);
}

function merge(task: Task, mine: Task, unwritten: boolean, rewound: boolean): Task {
  const { progress } = mine;
  if (!progress) {
    // A task that has no record yet gets one only to show that its status was changed by hand.
    return task.progress || task.status === mine.status ? task : { ...task, progress: progressOf(mine) };
  }
  const revision = revisionOf(task);
  if (task.progress && revision >= progress.revision && !unwritten) return task;

  if (rewound && isDone(mine) && !isClosed(task)) {
    const marked: Progress = { ...progress, revision: progress.revision + 1, status: 'Blocked', rewound: true };
    return { ...task, status: 'Blocked', progress: marked };
  }
  const written = task.progress?.status ?? progress.initial ?? 'Pending';
  const isManual = task.status !== written && !progress.obeyed?.includes(`${revision}:${task.status}`);
  return withoutUndefined({
    ...task,
    status: isManual ? task.status : mine.status,
    validation_result: mine.validation_result,
    progress: withoutUndefined({
      ...progress,
      revision: Math.max(revision, progress.revision),
      obeyed: isManual ? withObeyed(progress, revision, task.status) : progress.obeyed,
      ordered: isManual ? task.progress?.ordered : progress.ordered,
    }),
  });
}

/** A save is not stale for lacking progress that taskbus never wrote to the file. */
function unwrittenLead(known: Known, task: Task, mine: Task): number {
  return known.unwritten.has(task.taskId) ? revisionOf(mine) : 0;
}

function revisionOf(task: Task): number {
  return task.progress?.revision ?? 0;
}
