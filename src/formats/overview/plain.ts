import { LIMITS } from '../../base/limits.ts';
import { isSoundGraph } from '../../core/plan/graph-problems.ts';
import type { Overview } from '../../generated/formats.ts';
import { readOverview } from './read.ts';

/** Whether a plain plan is still plain after an edit. Only the tasks that changed go through the reader. */
export function staysPlain(before: Overview, after: Overview, archived: ReadonlySet<string>): boolean {
  let hasSameLinks = before.tasks.length === after.tasks.length;
  const changed = after.tasks.filter((task, index) => {
    const old = before.tasks[index];
    if (task === old) return false;
    hasSameLinks &&=
      task.taskId === old?.taskId && task.dependencies === old.dependencies && task.parentTaskId === old.parentTaskId;
    return true;
  });
  const linked = new Set(
    changed.flatMap(({ dependencies = [], parentTaskId = [] }) => dependencies.concat(parentTaskId)),
  );
  const read = readOverview(Buffer.from(JSON.stringify({ ...after, tasks: changed })), { archived: linked });
  return (
    read.ok &&
    read.value.isPlain &&
    (hasSameLinks || (after.tasks.length <= LIMITS.tasks && isSoundGraph(after.tasks, archived)))
  );
}
