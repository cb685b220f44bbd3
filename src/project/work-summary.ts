import { ancestorsOf, buildGraph, type Graph } from '../core/graph.ts';
import { idKey } from '../core/ids.ts';
import type { SpendReport, Standing } from '../core/run-event.ts';
import { addToReport, emptySpendReport } from '../core/spend.ts';
import { standingOf } from '../core/standing.ts';
import { isClosed, isDone } from '../core/statuses.ts';
import type { Finding, Task, TaskStatus } from '../generated/formats.ts';
import { type Since, since } from '../git/since.ts';
import { readArchive } from '../store/archive.ts';
import { type JournalEntry, readJournal } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import { parseOverview } from '../store/overview-document.ts';
import { readPlan } from '../store/plan-file.ts';
import { ResultFiles } from '../store/result-files.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { graphOf, type PlanGraph } from './plan-graph.ts';
import { repositoryOf } from './review.ts';

export interface FinishedTask extends Evidence {
  taskId: string;
  status: TaskStatus;
  description: string;
  commit?: string;
  /** What its last result says, which is a claim. */
  reported?: string;
  assumptions: string[];
  findings: Finding[];
}

export interface WorkSummary {
  project_name?: string;
  goal?: string;
  since?: string;
  graph: PlanGraph;
  finished: FinishedTask[];
  open: Standing[];
  spend: SpendReport;
}

/** What a reviewer needs to know of the work, archived tasks included. */
export async function workSummary(layout: Layout, options: { since?: string } = {}): Promise<WorkSummary> {
  const { overview } = readPlan(layout);
  const archived = readArchive(layout);
  const graph = buildGraph([...archived, ...overview.tasks]);
  const range = options.since === undefined ? undefined : await since(await repositoryOf(layout), options.since);
  const tasks = (range ? newerThan(range, graph, new Set(archived)) : [...graph.tasks.values()]).filter(
    ({ status }) => status !== 'Cancelled',
  );

  const stories = new Map<string | undefined, JournalEntry[]>(tasks.map(({ taskId }) => [taskId, []]));
  const spend = emptySpendReport();
  for (const entry of readJournal(layout)) {
    const story = 'taskId' in entry ? stories.get(entry.taskId) : undefined;
    story?.push(entry);
    if (entry.type === 'spent' && (story || !range)) addToReport(spend, entry);
  }
  const results = new ResultFiles(layout);
  const finished = tasks.filter(isDone).map((task): FinishedTask => {
    const { taskId, status, progress } = task;

    return {
      taskId,
      status,
      description: task.description ?? task.delegation_details?.description ?? '',
      commit: range?.landings.get(idKey(taskId)) ?? progress?.commit,
      reported: results.resultOf(taskId)?.summary,
      ...evidenceOf(task, stories.get(taskId) ?? []),
      assumptions: progress?.assumptions ?? [],
      findings: progress?.findings ?? [],
    };
  });
  return {
    project_name: overview.project_name,
    goal: overview.goal,
    since: options.since,
    graph: graphOf(tasks),
    finished,
    open: tasks.filter((task) => !isClosed(task)).map((task) => standingOf(graph, task)),
    spend,
  };
}

/** A task with a commit is placed by git, and one without by the overview as it was committed then. */
function newerThan({ commits, landings, overview }: Since, graph: Graph, archived: ReadonlySet<Task>): Task[] {
  const parsed = overview && parseOverview(overview, { skipGraph: true });
  const before = new Map((parsed?.ok ? parsed.value.overview.tasks : []).map((task) => [task.taskId, task]));
  const isNewer = (task: Task): boolean => {
    if (!isClosed(task) || landings.has(idKey(task.taskId))) return true;
    if (task.progress?.commit !== undefined) return commits.has(task.progress.commit);
    const then = before.get(task.taskId);
    return then ? !isClosed(then) : !archived.has(task);
  };
  const all = [...graph.tasks.values()];
  const chosen = new Set(all.filter(isNewer).flatMap((task) => [task, ...ancestorsOf(graph, task)]));
  return all.filter((task) => chosen.has(task));
}
