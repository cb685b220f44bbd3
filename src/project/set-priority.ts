import type { Priority } from '../generated/formats.ts';
import { journalCommand } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import { editPlan } from '../store/plan-writes.ts';
import { findTask } from './find-task.ts';
import { priorityNamed } from './words.ts';

export async function setPriority(
  layout: Layout,
  id: string,
  typed: string,
): Promise<{ taskId: string; priority: Priority; notes: string[] }> {
  const priority = priorityNamed(typed);
  const { value: task, notes } = await editPlan(layout, ({ overview, archived }) => {
    const found = findTask(overview.tasks, id, archived);
    const tasks = overview.tasks.map((member) => (member === found ? { ...member, priority } : member));
    return { overview: (found.priority ?? 'P3') === priority ? undefined : { ...overview, tasks }, value: found };
  });
  const { taskId, priority: from = 'P3' } = task;
  if (from !== priority)
    journalCommand(layout, [{ type: 'priority_changed', taskId, from, to: priority, by: 'person' }]);
  return { taskId, priority, notes };
}
