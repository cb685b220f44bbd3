import { findMode } from '../core/catalog.ts';
import { isDone } from '../core/statuses.ts';
import { type Note, readNotes } from '../knowledge/notes.ts';
import { answersTo } from '../knowledge/recall.ts';
import { repositoryDigest } from '../knowledge/repository-digest.ts';
import type { Layout } from '../store/layout.ts';
import { readPlan } from '../store/plan-file.ts';
import type { RunIntent } from './run-options.ts';

/** The note that answered this request before, if that was all that it asked for and no file has changed since. */
export async function noteForRequest(
  layout: Layout,
  { request, chosen, catalog }: RunIntent,
): Promise<Note | undefined> {
  const answers = request === undefined ? [] : answersTo(readNotes(layout).notes, request);
  if (answers.length === 0) return undefined;
  const { tasks } = readPlan(layout).overview;
  const mode = chosen?.suggested_mode && findMode(catalog, chosen.suggested_mode)?.slug;
  const onlyAsked = (note: Note): boolean => {
    const task = tasks.find(({ taskId }) => taskId === note.task);
    if (!task || !isDone(task) || task.progress?.origin !== 'request' || task.progress.wrote) return false;
    const { suggested_mode: was, flow } = task.delegation_details ?? {};
    const isSameWay = !chosen || (was === mode && flow === chosen.flow);
    return isSameWay && !tasks.some(({ parentTaskId }) => parentTaskId === task.taskId);
  };
  const repository = await repositoryDigest(layout.root);
  return answers.find((note) => note.repository === repository && onlyAsked(note));
}
