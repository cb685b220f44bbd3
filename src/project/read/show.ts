import { existsSync } from 'node:fs';
import type { Problem } from '../../base/problem.ts';
import type { ThreadEntry } from '../../core/engine/events.ts';
import { findTask, namesTask } from '../../core/plan/find-task.ts';
import { buildGraph, descendantsOf } from '../../core/plan/graph.ts';
import { ownerFinder } from '../../core/plan/identity.ts';
import { isClosed } from '../../core/plan/statuses.ts';
import { type Proof, proofOf } from '../../core/report/proof.ts';
import type { SpendReport } from '../../core/report/run-event.ts';
import { addToReport, emptySpendReport } from '../../core/report/spend.ts';
import type { TimeSpent } from '../../core/report/time-spent.ts';
import { timeSpent } from '../../core/report/time-spent.ts';
import { waitReason } from '../../core/report/wait-reason.ts';
import type { Question, Result, Task } from '../../generated/formats.ts';
import { readArchive } from '../../store/archive-files.ts';
import { attemptFiles, startedIn } from '../../store/attempt-files.ts';
import type { JournalEntry } from '../../store/journal.ts';
import { journalEntries } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { readQuestions } from '../../store/question-files.ts';
import { ResultFiles } from '../../store/result-files.ts';
import { shownPath } from '../../store/run-folder.ts';
import { readThread } from '../../store/threads.ts';

const TAKE_TIME = new Set(['attempt_started', 'attempt_ended', 'question_asked', 'question_answered', 'phase']);
const MOST_TIMED = 100_000;

/** A task as the plan has it, with all that is known about it besides. */
export interface TaskDetail extends Task, Proof {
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
  /** The commit that holds its change now, which a rebase or a squash may have made. */
  commit?: string;
  /** The brief and output of its last attempt. */
  attempt_folder?: string;
  spend: SpendReport;
  /** Absent if it has none. */
  subtasks_spend?: SpendReport;
  /** Its own and its subtasks'. */
  time: TimeSpent;
}

export async function show(layout: Layout, id: string, tasks = readPlan(layout).overview.tasks): Promise<TaskDetail> {
  const archived = namesTask(tasks, id) ? [] : readArchive(layout);
  const task = findTask([...tasks, ...archived], id);
  const { taskId, progress } = task;
  const graph = buildGraph([...tasks, ...archived]);
  const read = new ResultFiles(layout).readFor(task);
  const attempt = progress?.last_attempt === undefined ? undefined : attemptFiles(layout, progress.last_attempt).folder;
  const [spend, ofSubtasks] = [emptySpendReport(), emptySpendReport()];
  const timed: JournalEntry[] = [];
  const ownerOf = ownerFinder([task, ...descendantsOf(graph, taskId)]);
  for (const entry of journalEntries(layout, graph.children.has(taskId) ? undefined : task)) {
    const owner = 'taskId' in entry && entry.taskId ? ownerOf(entry.taskId, entry.time) : undefined;
    if (entry.type === 'spent' && owner) addToReport(owner === task ? spend : ofSubtasks, entry);
    else if (owner && TAKE_TIME.has(entry.type) && timed.length < MOST_TIMED) timed.push(entry);
  }
  return {
    ...task,
    ...proofOf(task),
    ...(!isClosed(task) && waitReason(graph, task, startedIn(layout))),
    archived: archived.includes(task),
    children: graph.children.get(taskId) ?? [],
    dependents: graph.dependents.get(taskId) ?? [],
    ...(read && (read.ok ? { result: read.value } : { result_problems: read.problems })),
    question:
      progress?.question === undefined
        ? undefined
        : readQuestions(layout).questions.find(({ id }) => id === progress.question),
    thread: readThread(layout, taskId),
    ...(progress?.attempts === undefined && progress?.commit === undefined ? {} : await inGit(layout, task)),
    attempt_folder: attempt !== undefined && existsSync(attempt) ? shownPath(layout, attempt) : undefined,
    spend,
    ...(graph.children.has(taskId) && { subtasks_spend: ofSubtasks }),
    time: timeSpent(timed.sort((a, b) => a.time.localeCompare(b.time))),
  };
}

async function inGit({ root }: Layout, task: Task): Promise<Pick<TaskDetail, 'kept_work' | 'commit'>> {
  const [{ findRepository }, { currentCommit, keptWork }] = await Promise.all([
    import('../../git/repository.ts'),
    import('../../git/history/review.ts'),
  ]);
  const repository = await findRepository(root);
  return repository
    ? { kept_work: await keptWork(repository, task), commit: await currentCommit(repository, task) }
    : {};
}
