import { setTimeout as sleep } from 'node:timers/promises';
import type { RunContext } from '../attempts/context.ts';
import type { Graph } from '../core/plan/graph.ts';
import { hasRecord, idsOf } from '../core/plan/identity.ts';
import { idKey } from '../core/plan/ids.ts';
import { questionsOf } from '../core/plan/progress.ts';
import type { Task } from '../generated/formats.ts';
import { moveWork } from '../git/kept-work.ts';
import { discard } from '../platform/files.ts';
import { amendQuestion, readQuestions } from '../store/question-files.ts';
import { readResult } from '../store/result-files.ts';
import { backUp, compactTime } from '../store/run-folder.ts';
import { heirsAmong, unretireId } from '../store/task-ids.ts';
import { moveThread } from '../store/threads.ts';

// Threads, questions, results and kept work are filed under a task's id. These functions keep them with the task when
// someone renames it, and away from a new task that is given a deleted one's id.

/** Moves the threads and questions of renamed tasks. Kept work waits for `refileWork`, as an attempt may still add to it. */
export function refileRenamed({ layout }: RunContext, tasks: readonly Task[]): void {
  for (const task of tasks.filter(({ progress }) => progress?.former_ids)) {
    for (const id of freeFormerIds(task, tasks)) moveThread(layout, id, task.taskId);
    const asked = questionsOf(task).length > 0 ? readQuestions(layout).questions : [];
    for (const { id, taskId } of asked)
      if (questionsOf(task).includes(id) && taskId !== task.taskId)
        amendQuestion(layout, id, { taskId: task.taskId, closed: undefined });
  }
}

/** Call this before each job of a renamed task. */
export async function refileWork({ repository }: RunContext, task: Task, graph: Graph): Promise<void> {
  if (!repository) return;
  for (const id of freeFormerIds(task, [...graph.tasks.values()])) await moveWork(repository, id, task.taskId);
}

function freeFormerIds(task: Task, tasks: readonly Task[]): string[] {
  return idsOf(task).filter((id) => !tasks.some(({ taskId }) => idKey(taskId) === idKey(id)));
}

/** Sets aside what deleted tasks left under the ids of new ones, and returns those ids. */
export async function clearReusedIds(
  { layout, repository, results, emit }: RunContext,
  tasks: readonly Task[],
): Promise<string[]> {
  const reused: string[] = [];
  for (const { task, digests } of heirsAmong(layout, tasks)) {
    const { taskId } = task;
    // One that has a record is the deleted task itself, put back.
    if (!hasRecord(task)) {
      if (reused.length === 0) await nextSecond();
      const aside = `${taskId}.deleted-${compactTime(new Date())}`;
      for (const path of results.pathsOf(taskId)) {
        const read = readResult(path, path, taskId);
        if (!read?.bytes || !digests.includes(read.digest)) continue;
        backUp(layout, path, read.bytes);
        discard(path);
      }
      moveThread(layout, taskId, aside);
      if (repository) await moveWork(repository, taskId, aside);
      emit({
        type: 'notice',
        taskId,
        text: 'A deleted task had this id. Its result and its unlanded work are set aside.',
      });
      reused.push(taskId);
    }
    unretireId(layout, taskId);
  }
  return reused;
}

/** Commits are told apart by their time in whole seconds, and the deleted task's last one may be from this second. */
async function nextSecond(): Promise<void> {
  const start = Math.floor(Date.now() / 1000) * 1000;
  while (Math.floor(Date.now() / 1000) * 1000 === start) await sleep(start + 1000 - Date.now());
}
