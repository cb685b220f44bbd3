import { renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildGraph, descendantsOf } from '../../core/plan/graph.ts';
import { isClosed } from '../../core/plan/statuses.ts';
import { spliceOverview } from '../../formats/overview/document.ts';
import type { Task } from '../../generated/formats.ts';
import { makeFolder, writeDurably } from '../../platform/files.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { ResultFiles } from '../../store/result-files.ts';
import { compactTime, shownPath } from '../../store/run-folder.ts';

export interface Archived {
  archived: string[];
  /** Where they are now. */
  file?: string;
  notes: string[];
}

/** Moves finished tasks, with their comments and results, out of the overview. A family goes whole or not at all. */
export async function archive(layout: Layout, { dryRun = false } = {}): Promise<Archived> {
  if (dryRun)
    return { archived: finishedFamilies(readPlan(layout).overview.tasks).map(({ taskId }) => taskId), notes: [] };
  const name = `${compactTime(new Date())}-${Math.random().toString(36).slice(2, 6)}`;
  const file = join(layout.archive, `${name}.json`);
  const { value: archived, notes } = await editPlan(layout, ({ overview, document }) => {
    const leaving = new Set(finishedFamilies(overview.tasks));
    if (leaving.size === 0) return { value: [] };
    // First, so that a crash leaves the tasks in both places and never in neither.
    writeDurably(
      file,
      spliceOverview(document, { ...overview, tasks: overview.tasks.filter((task) => leaving.has(task)) }).bytes,
    );
    const tasks = overview.tasks.filter((task) => !leaving.has(task));
    return {
      overview: { ...overview, revision: (overview.revision ?? 0) + 1, tasks },
      value: [...leaving].map(({ taskId }) => taskId),
    };
  });
  if (archived.length === 0) return { archived, notes };

  const results = new ResultFiles(layout);
  for (const path of archived.flatMap((taskId) => results.pathsOf(taskId))) {
    makeFolder(join(layout.archive, name));
    renameSync(path, join(layout.archive, name, basename(path)));
  }
  journalCommand(
    layout,
    archived.map((taskId) => ({ type: 'task_removed', taskId, reason: 'It was archived.', by: 'person' })),
  );
  return { archived, file: shownPath(layout, file), notes };
}

/** An archived id satisfies a dependency, so a cancelled task stays for as long as anything may wait for it. */
function finishedFamilies(tasks: readonly Task[]): Task[] {
  const graph = buildGraph(tasks);
  const isAwaited = (task: Task): boolean =>
    [graph.dependents, graph.judges].some((index) =>
      index.get(task.taskId)?.some((id) => !isClosed(graph.tasks.get(id) ?? task)),
    );
  const mayGo = (task: Task): boolean =>
    isClosed(task) && !task.progress?.running && !(task.status === 'Cancelled' && isAwaited(task));
  return tasks
    .filter((task) => task.parentTaskId === undefined || !graph.tasks.has(task.parentTaskId))
    .map((root) => [root, ...descendantsOf(graph, root.taskId)])
    .filter((family) => family.every(mayGo))
    .flat();
}
