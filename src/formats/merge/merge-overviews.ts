import { idKey } from '../../core/plan/ids.ts';
import { isDone } from '../../core/plan/statuses.ts';
import type { Overview, Task } from '../../generated/formats.ts';
import { sameValue, without } from '../values.ts';
import { agreed, type Merged, mergeFields } from './merge-fields.ts';
import { hasNewManualStatus, mergeTask } from './merge-task.ts';

/** Merges two plans with a common base, by task and field. Our tasks keep their order, and theirs follow. */
export function mergeOverviews(base: Overview, ours: Overview, theirs: Overview): Merged<Overview> {
  const [inBase, inOurs, inTheirs] = [byKey(base), byKey(ours), byKey(theirs)];
  const needed = { ours: newlyNeeded(inBase, ours), theirs: newlyNeeded(inBase, theirs) };
  const tasks = [...new Map([...inOurs, ...inTheirs])].map(([key, task]): Merged<Task | undefined> => {
    const [old, our, their] = [inBase.get(key), inOurs.get(key), inTheirs.get(key)];
    if (our && their) {
      if (sameValue(our, their)) return agreed(our);
      return mergeTask({ base: old ?? { taskId: our.taskId, status: 'Pending' }, ours: our, theirs: their });
    }
    if (!old) return agreed(task);
    // A finished task may have gone to the archive, from where it still satisfies dependencies.
    const awaited = needed[our ? 'ours' : 'theirs'].has(key) && !isDone(task);
    if (!awaited && !editedByUser(old, task)) return agreed(undefined);
    return { ours: our, theirs: their, conflicts: [{ taskId: task.taskId, field: [], ours: our, theirs: their }] };
  });

  const revisions = [ours.revision, theirs.revision].filter((revision) => revision !== undefined);
  const rest = mergeFields(
    { base, ours, theirs },
    { tasks: agreed([]), revision: agreed(revisions.length > 0 ? Math.max(...revisions) : undefined) },
  );
  const plan = (side: 'ours' | 'theirs'): Overview => ({
    ...rest[side],
    tasks: tasks.flatMap((task) => task[side] ?? []),
  });
  return {
    ours: plan('ours'),
    theirs: plan('theirs'),
    conflicts: [...rest.conflicts, ...tasks.flatMap((task) => task.conflicts)],
  };
}

function byKey({ tasks }: Overview): Map<string, Task> {
  return new Map(tasks.map((task) => [idKey(task.taskId), task]));
}

function editedByUser(base: Task, side: Task): boolean {
  const [before, after] = [base, side].map((task) => without({ ...task }, ['status', 'progress', 'validation_result']));
  return hasNewManualStatus(base, side) || !sameValue(before, after);
}

/** The tasks that this side has made a dependency or a parent since the base. */
function newlyNeeded(base: ReadonlyMap<string, Task>, side: Overview): Set<string> {
  const links = (task?: Task): string[] => (task?.dependencies ?? []).concat(task?.parentTaskId ?? []).map(idKey);
  return new Set(
    side.tasks.flatMap((task) => {
      const before = new Set(links(base.get(idKey(task.taskId))));
      return links(task).filter((key) => !before.has(key));
    }),
  );
}
