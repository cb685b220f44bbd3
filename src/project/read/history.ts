import { findTask } from '../../core/plan/find-task.ts';
import { type JournalEntry, readJournal } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readArchive, readPlan } from '../../store/plan-file.ts';

/** What happened, the oldest first: to one task if `id` is given, which may since have been archived or removed. */
export function history(layout: Layout, id?: string): JournalEntry[] {
  const entries = readJournal(layout);
  if (id === undefined) return entries;
  const mentioned = entries.flatMap((entry) => ('taskId' in entry && entry.taskId) || []);
  const ids = new Set(
    [...readPlan(layout).overview.tasks, ...readArchive(layout)].map(({ taskId }) => taskId).concat(mentioned),
  );
  const { taskId } = findTask(
    [...ids].map((known) => ({ taskId: known })),
    id,
  );
  return entries.filter((entry) => 'taskId' in entry && entry.taskId === taskId);
}
