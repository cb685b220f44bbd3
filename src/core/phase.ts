import type { Task } from '../generated/formats.ts';
import { childrenOf, type Graph } from './graph.ts';
import { holdsOrder, isClosed } from './statuses.ts';
import { plural, someOf } from './text.ts';

/** The phase that an open task is in, and what keeps it there. Undefined if its flow has no phases. */
export function phaseOf(graph: Graph, task: Task): { phase: string; gate_lacks: string[] } | undefined {
  const { progress } = task;
  if (progress?.phase === undefined || holdsOrder(task)) return undefined;
  const { phase, step, question, proposals, findings = [] } = progress;
  const open = childrenOf(graph, task.taskId).flatMap((child) => (isClosed(child) ? [] : child.taskId));
  const lacks = [
    ...(question === undefined ? [] : ['Your answer to its question.']),
    ...(proposals ? [`Your decision on ${plural(proposals.length, 'proposal')}.`] : []),
    ...(open.length > 0 ? [`${plural(open.length, 'unfinished subtask')}: ${someOf(open)}.`] : []),
    // A proposal stands for the findings that led to it.
    ...findings.flatMap((found) =>
      !proposals && found.phase === phase && found.severity !== 'minor' ? found.detail : [],
    ),
  ];
  return { phase, gate_lacks: lacks.length > 0 ? lacks : [`The result of the step "${step}".`] };
}
