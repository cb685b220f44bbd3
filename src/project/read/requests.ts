import { buildGraph, descendantsOf, type Graph } from '../../core/plan/graph.ts';
import { isClosed } from '../../core/plan/statuses.ts';
import { isAnswered } from '../../core/question/question.ts';
import { proofOf } from '../../core/report/proof.ts';
import type { Spend } from '../../core/report/run-event.ts';
import { noSpend, sumSpend, taskSpend } from '../../core/report/spend.ts';
import type { Task, TaskStatus } from '../../generated/formats.ts';
import { readArchive } from '../../store/archive-files.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { requestIn, waitingRequests } from '../../store/waiting-requests.ts';

const RECENT = 10;

export interface RequestLine {
  /** Its task's id, or while it has none the id that `cancel` and `answer` take. */
  id: string;
  request: string;
  /** `Waiting` is for triage, and `Unclear` for the user's answer. */
  state: TaskStatus | 'Waiting' | 'Unclear';
  /** How many of its subtasks are finished, without those that were cancelled. */
  closed: number;
  total: number;
  /** The oldest first. */
  commits: string[];
  spend: Spend;
  unproven?: string;
  revises?: string;
  archived: boolean;
}

/** The user's requests, the oldest first. Without `all`, only the last few of the closed ones are listed. */
export function requests(layout: Layout, { all = false } = {}): { requests: RequestLine[]; more: number } {
  const { overview, archived } = readPlan(layout);
  const graph = buildGraph([...readArchive(layout), ...overview.tasks]);
  const asked = [...graph.tasks.values()].filter(({ progress }) => progress?.origin === 'request');
  const old = new Set(all ? [] : asked.filter(isClosed).slice(0, -RECENT));
  const withTask = asked.filter((task) => !old.has(task)).map((task) => requestLine(graph, task, archived));
  return { requests: [...withTask, ...waitingLines(layout)], more: old.size };
}

export function requestLine(graph: Graph, task: Task, archived: ReadonlySet<string>): RequestLine {
  const family = [task, ...descendantsOf(graph, task.taskId)];
  const subtasks = family.slice(1).filter(({ status }) => status !== 'Cancelled');
  return {
    id: task.taskId,
    request: task.description ?? '',
    state: task.status,
    closed: subtasks.filter(isClosed).length,
    total: subtasks.length,
    commits: family.flatMap(({ progress }) => progress?.commit ?? []),
    spend: sumSpend(family.map(taskSpend)),
    unproven: proofOf(task).unproven,
    revises: task.progress?.revises,
    archived: archived.has(task.taskId),
  };
}

/** The requests that have no task yet. */
export function waitingLines(layout: Layout): RequestLine[] {
  return waitingRequests(layout).map((question) => ({
    id: question.id,
    request: requestIn(question),
    state: isAnswered(question) ? 'Waiting' : 'Unclear',
    closed: 0,
    total: 0,
    commits: [],
    spend: question.triage_spend ?? noSpend(),
    revises: question.submitted_with?.revises,
    archived: false,
  }));
}
