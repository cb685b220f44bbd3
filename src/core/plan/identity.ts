import { toList } from '../../base/text.ts';
import type { Overview, Task } from '../../generated/formats.ts';
import { definitionDigest } from './definition.ts';
import { buildGraph, reach } from './graph.ts';
import { idKey } from './ids.ts';
import type { Known } from './reconcile.ts';
import { isClosed } from './statuses.ts';

/** The ids that a task's commits, results and journal entries may name, the current one first. */
export function idsOf({ taskId, progress }: Pick<Task, 'taskId' | 'progress'>): string[] {
  return [taskId, ...(progress?.former_ids ?? []).toReversed()];
}

/** Returns a function that finds the task which a commit or a journal entry of that time means by an id. */
export function ownerFinder(tasks: Iterable<Task>): (id: string, time?: string) => Task | undefined {
  const owners = new Map<string, Task[]>();
  for (const task of tasks)
    for (const key of idsOf(task).map(idKey)) owners.set(key, [...(owners.get(key) ?? []), task]);
  // git keeps whole seconds, so an id changes hands at the start of one.
  const startOf = ({ progress }: Task): number => Math.floor(Date.parse(progress?.since ?? '') / 1000) * 1000 || 0;
  return (id, time) => {
    const at = time === undefined ? Number.POSITIVE_INFINITY : Date.parse(time);
    return owners
      .get(idKey(id))
      ?.filter((task) => startOf(task) <= at)
      .sort((a, b) => startOf(a) - startOf(b))
      .at(-1);
  };
}

/** With no record of what the task has taken in, an old result cannot be told from a new one. */
export function hasRecord({ progress }: Task): boolean {
  return progress?.digests !== undefined || progress?.attempts !== undefined;
}

/**
 * Finds the tasks that a save has renamed, and gives what is known of each to its new id. `removed` holds the tasks
 * with a record that the save lacks under any id.
 */
export function followRenames(saved: Overview, known: Known): { saved: Overview; known: Known; removed: Task[] } {
  const savedIds = new Set(saved.tasks.map(({ taskId }) => taskId));
  const gone = [...known.tasks.values()].filter(
    (task) => hasRecord(task) && !savedIds.has(task.taskId) && !known.archived.has(task.taskId),
  );
  if (gone.length === 0) return { saved, known, removed: [] };

  const byMark = new Map(gone.flatMap((task) => marksOf(task).map((mark) => [mark, task])));
  const [tasks, unwritten, removed] = [new Map(known.tasks), new Set(known.unwritten), new Set(gone)];
  const renamed = saved.tasks.map((task) => {
    const { taskId } = task;
    const mayBeRenamed = !known.tasks.has(taskId) || task.progress?.former_ids !== undefined;
    const [old] = mayBeRenamed ? marksOf(task).flatMap((mark) => byMark.get(mark) ?? []) : [];
    if (!old?.progress || !removed.delete(old)) return task;
    // A task with no record of its own is the same one only if the save is older than that record.
    if (!task.progress && isClosed(old) && !known.unwritten.has(old.taskId)) {
      removed.add(old);
      return task;
    }
    const former_ids = [...new Set([...(old.progress.former_ids ?? []), old.taskId])].filter((id) => id !== taskId);
    tasks.delete(old.taskId);
    tasks.set(taskId, { ...old, taskId, progress: { ...old.progress, former_ids } });
    if (unwritten.delete(old.taskId)) unwritten.add(taskId);
    return task.progress ? { ...task, progress: { ...task.progress, former_ids } } : task;
  });
  return { saved: { ...saved, tasks: renamed }, known: { ...known, tasks, unwritten }, removed: [...removed] };
}

/** What two versions of one task may share, the surest first. */
function marksOf(task: Task): string[] {
  const { last_attempt: attempt, digests = [] } = task.progress ?? {};
  return [
    ...idsOf(task).map((id) => `id ${idKey(id)}`),
    ...toList(attempt).map((id) => `attempt ${id}`),
    ...digests.map((digest) => `result ${digest}`),
    ...(task.description ? [`words ${definitionDigest(task)}`] : []),
  ];
}

/** Whether two of git's `Name <address>` share the name or the address, as one person's machines may differ in either. */
function isSamePerson(one: string, other: string): boolean {
  const partsOf = (person: string): string[] =>
    person
      .toLowerCase()
      .split(/\s*[<>]/)
      .filter(Boolean);
  return partsOf(one).some((part) => partsOf(other).includes(part));
}

/** The open requests that someone else made. */
export function othersRequests(tasks: Iterable<Task>, person: string | undefined): Task[] {
  return [...tasks].filter((task) => isOthers(task.progress, person) && !isClosed(task));
}

export function isOthers(request: { requested_by?: string } | undefined, person: string | undefined): boolean {
  return person !== undefined && request?.requested_by !== undefined && !isSamePerson(request.requested_by, person);
}

/** The ids of the tasks that are neither among `roots` nor parts of them. Undefined, for all, if there are no `roots`. */
export function withoutFamilies(tasks: readonly Task[], roots: readonly Task[]): Set<string> | undefined {
  if (roots.length === 0) return undefined;
  const left = reach(
    buildGraph(tasks),
    roots.map(({ taskId }) => taskId),
    false,
  );
  return new Set(tasks.flatMap(({ taskId }) => (left.has(taskId) ? [] : taskId)));
}
