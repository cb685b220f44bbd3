import { LIMITS } from '../../base/limits.ts';
import { formatProblem, refusal, valueOrThrow } from '../../base/problem.ts';
import { appendTasks } from '../../core/plan/commands.ts';
import { taskAdded } from '../../core/report/run-event.ts';
import { readIfPresent } from '../../platform/files.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readArchive } from '../../store/plan-file.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { type ImportedModes, importModes } from './import-modes.ts';
import { isRoomodes } from './roomodes-file.ts';
import { readTaskMaster } from './task-master.ts';

export interface Imported {
  added: string[];
  /** How many an earlier import had added. */
  skipped: number;
  notes: string[];
}

/** Adds the tasks of a Task Master file to the plan. */
async function importPlan(layout: Layout, file: string, bytes: Buffer, tag?: string): Promise<Imported> {
  const { value, notes } = await editPlan(layout, (view) => {
    const existing = [...view.overview.tasks, ...readArchive(layout)];
    const read = readTaskMaster(bytes, file, { tag, existing, takenIds: existing.map(({ taskId }) => taskId) });
    const { tasks, skipped } = valueOrThrow(read);
    const warnings = read.ok ? read.warnings.map(formatProblem) : [];
    return {
      overview: tasks.length > 0 ? appendTasks(view, tasks).overview : undefined,
      value: { tasks, skipped, warnings },
    };
  });
  const { tasks, skipped, warnings } = value;
  if (tasks.length > 0) {
    journalCommand(
      layout,
      tasks.map((task) => taskAdded(task, 'person')),
    );
  }
  return { added: tasks.map(({ taskId }) => taskId), skipped, notes: [...warnings, ...notes] };
}

/** Imports a Task Master plan or a .roomodes file, whichever this is. */
export async function importFile(
  layout: Layout,
  file: string,
  { tag }: { tag?: string } = {},
): Promise<Imported | ImportedModes> {
  const bytes = readIfPresent(file, LIMITS.overviewBytes);
  if (!bytes)
    throw refusal(
      `There is no file ${file}.`,
      'Name a .roomodes file, or a Task Master plan such as .taskmaster/tasks/tasks.json.',
    );
  if (!isRoomodes(bytes, file)) return importPlan(layout, file, bytes, tag);
  if (tag !== undefined) throw refusal(`${file} holds modes, and has no tags.`, 'Leave --tag out.');
  return importModes(layout, file, bytes);
}
