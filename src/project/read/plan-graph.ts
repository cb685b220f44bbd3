import { longestPath, type PlanEdge, planEdges } from '../../core/plan/edges.ts';
import { buildGraph } from '../../core/plan/graph.ts';
import type { Task, TaskStatus } from '../../generated/formats.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';

export interface PlanGraph {
  nodes: { taskId: string; status: TaskStatus; description: string }[];
  edges: PlanEdge[];
  longest_path: string[];
}

export function planGraph(layout: Layout): PlanGraph {
  return graphOf(readPlan(layout).overview.tasks);
}

export function graphOf(tasks: readonly Task[]): PlanGraph {
  return {
    nodes: tasks.map(({ taskId, status, description, delegation_details: details }) => ({
      taskId,
      status,
      description: description ?? details?.description ?? '',
    })),
    edges: planEdges(tasks),
    longest_path: longestPath(buildGraph(tasks)),
  };
}
