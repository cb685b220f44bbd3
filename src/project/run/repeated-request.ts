import type { RunContext } from '../../attempts/context.ts';
import { findMode } from '../../core/catalog/catalog.ts';
import { isDone } from '../../core/plan/statuses.ts';
import type { Delegation, Task } from '../../generated/formats.ts';
import { readNotes } from '../../knowledge/notes.ts';
import { answersTo } from '../../knowledge/recall.ts';
import { repositoryDigest } from '../../knowledge/repository-digest.ts';
import { readPlan } from '../../store/plan-file.ts';

/** The task that answered this request before, if that was all that it asked for and no file has changed since. */
export async function answeredBefore(
  { layout, catalog, notice }: RunContext,
  request: string,
  chosen: Delegation | undefined,
): Promise<{ task: Task; answer: string } | undefined> {
  const answers = answersTo(readNotes(layout).notes, request);
  if (answers.length === 0) return undefined;
  const { tasks } = readPlan(layout).overview;
  const mode = chosen?.suggested_mode && findMode(catalog, chosen.suggested_mode)?.slug;
  const onlyAsked = (task: Task): boolean => {
    if (!isDone(task) || task.progress?.origin !== 'request' || task.progress.wrote) return false;
    const { suggested_mode: was, flow } = task.delegation_details ?? {};
    const isSameWay = !chosen || (was === mode && flow === chosen.flow);
    return isSameWay && !tasks.some(({ parentTaskId }) => parentTaskId === task.taskId);
  };
  const repository = await repositoryDigest(layout.root);
  for (const note of answers) {
    const task = tasks.find(({ taskId }) => taskId === note.task);
    if (note.repository !== repository || !task || !onlyAsked(task)) continue;
    notice(
      `${task.taskId} answered this on ${note.date}, and no file has changed. To ask afresh, delete ${note.file}.`,
    );
    return { task, answer: note.text };
  }
  return undefined;
}
