import { existsSync } from 'node:fs';
import type { ThreadEntry } from '../core/events.ts';
import { buildGraph } from '../core/graph.ts';
import type { Problem } from '../core/problem.ts';
import type { SpendReport } from '../core/run-event.ts';
import { addToReport, emptySpendReport } from '../core/spend.ts';
import { standingOf } from '../core/standing.ts';
import { isClosed } from '../core/statuses.ts';
import type { Question, Result, Task } from '../generated/formats.ts';
import { readArchive } from '../store/archive.ts';
import { attemptFiles, startedIn } from '../store/attempt-files.ts';
import { readJournal } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import { readPlan } from '../store/plan-file.ts';
import { readQuestions } from '../store/question-files.ts';
import { ResultFiles } from '../store/result-files.ts';
import { shownPath } from '../store/run-folder.ts';
import { readThread } from '../store/threads.ts';
import { findTask, namesTask } from './find-task.ts';

/** A task as the plan has it, with all that is known about it besides. */
export interface TaskDetail extends Task {
  reason?: string;
  remedy?: string;
  archived: boolean;
  children: string[];
  dependents: string[];
  result?: Result;
  result_problems?: Problem[];
  question?: Question;
  /** Its steps, failures and answers, as far as this machine has them. */
  thread: ThreadEntry[];
  /** The git ref that holds work which has not landed. */
  kept_work?: string;
  /** The brief and output of its last attempt. */
  attempt_folder?: string;
  spend: SpendReport;
}

export async function show(layout: Layout, id: string): Promise<TaskDetail> {
  const { tasks } = readPlan(layout).overview;
  const archived = namesTask(tasks, id) ? [] : readArchive(layout);
  const task = findTask([...tasks, ...archived], id);
  const { taskId, progress } = task;
  const graph = buildGraph([...tasks, ...archived]);
  const read = new ResultFiles(layout).read(taskId);
  const attempt = progress?.last_attempt === undefined ? undefined : attemptFiles(layout, progress.last_attempt).folder;
  const spend = emptySpendReport();
  for (const entry of readJournal(layout))
    if (entry.type === 'spent' && entry.taskId === taskId) addToReport(spend, entry);
  return {
    ...task,
    ...(!isClosed(task) && standingOf(graph, task, startedIn(layout))),
    archived: archived.includes(task),
    children: graph.children.get(taskId) ?? [],
    dependents: graph.dependents.get(taskId) ?? [],
    ...(read && ('result' in read ? { result: read.result } : { result_problems: read.problems })),
    question:
      progress?.question === undefined
        ? undefined
        : readQuestions(layout).questions.find(({ id }) => id === progress.question),
    thread: readThread(layout, taskId),
    kept_work: progress?.attempts === undefined ? undefined : await keptWorkOf(layout, taskId),
    attempt_folder: attempt !== undefined && existsSync(attempt) ? shownPath(layout, attempt) : undefined,
    spend,
  };
}

async function keptWorkOf({ root }: Layout, taskId: string): Promise<string | undefined> {
  const [{ findRepository }, { keptWork }] = await Promise.all([
    import('../git/repository.ts'),
    import('../git/review.ts'),
  ]);
  const repository = await findRepository(root);
  return repository && keptWork(repository, taskId);
}
