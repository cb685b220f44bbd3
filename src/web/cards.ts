import { digestOf } from '../base/digest.ts';
import { headline } from '../base/text.ts';
import type { Catalog } from '../core/catalog/catalog.ts';
import { delegationProblems } from '../core/catalog/flow-problems.ts';
import { descendantsOf, type Graph } from '../core/plan/graph.ts';
import { questionsOf } from '../core/plan/progress.ts';
import { hasManualStatus, isClosed, isDone } from '../core/plan/statuses.ts';
import { proofOf } from '../core/report/proof.ts';
import { noSpend } from '../core/report/spend.ts';
import type { Task } from '../generated/formats.ts';
import { readPullRecord } from '../project/pr/pull-record.ts';
import { requestLine } from '../project/read/requests.ts';
import { statusOf } from '../project/read/status.ts';
import type { Layout } from '../store/layout.ts';
import type { RequestCard, TaskCard } from './protocol.ts';

export const TITLE_CHARACTERS = 300;

/** A task that names a mode, flow or runner which the catalog lacks is not ready, and says why. */
export function taskCards(layout: Layout, graph: Graph, tasks: Task[], catalog: Catalog | undefined): TaskCard[] {
  const plan = { overview: { tasks }, archived: new Set<string>(), archivedSpend: noSpend(), warnings: [] };
  const { ready, tasks: lines } = statusOf(layout, plan, graph);
  const isReady = new Set(ready);
  return lines.map((line, index): TaskCard => {
    const task = tasks[index] as Task;
    const stage = task.progress?.stage;
    const [problem] = catalog && !isClosed(task) ? delegationProblems(task.delegation_details ?? {}, catalog) : [];
    return {
      ...line,
      ...(problem && { reason: problem.message, remedy: problem.remedy ?? 'Fix it in project_overview.json.' }),
      description: headline(line.description, TITLE_CHARACTERS),
      ready: (isReady.has(line.taskId) && !problem) || undefined,
      delegated: stage === 'children' || (stage === undefined && graph.children.has(line.taskId)) || undefined,
      asks: (!isClosed(task) && !hasManualStatus(task) && questionsOf(task).length > 0) || undefined,
      version: digestOf(task).slice(0, 8),
    };
  });
}

/** The requests that have a task. */
export function requestCards(layout: Layout, graph: Graph, archived: ReadonlySet<string>): RequestCard[] {
  const pulls = readPullRecord(layout);
  return [...graph.tasks.values()]
    .filter(({ progress }) => progress?.origin === 'request')
    .map((task) => ({
      ...requestLine(graph, task, archived),
      ...proofOf(task),
      request: headline(task.description ?? '', TITLE_CHARACTERS),
      answer: isDone(task) ? task.progress?.answer : undefined,
      pull_url: [task, ...descendantsOf(graph, task.taskId)].map(({ taskId }) => pulls.get(taskId)).find(Boolean),
    }));
}
