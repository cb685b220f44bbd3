import type { ValueProblem } from '../../base/problem.ts';
import type { Task } from '../../generated/formats.ts';

const MOST_CYCLES = 10;
const [UNSEEN, OPEN, CLOSED] = [0, 1, 2] as const;

/**
 * The circles in which tasks wait for each other. Task n is two nodes: 2n, its start, waits for its
 * dependencies to finish and for its parent to start; 2n + 1, its finish, waits for its start and for
 * its children to finish. So a child inherits every ancestor's dependencies at the cost of one edge.
 */
export function cycleProblems(tasks: readonly Task[], positions: ReadonlyMap<string, number>): ValueProblem[] {
  const { firstEdge, nextEdge, targets } = waitsOf(tasks, positions);
  const state = new Uint8Array(firstEdge.length);
  const problems: ValueProblem[] = [];
  const trail: number[] = [];
  for (let first = 0; first < state.length; first++) {
    if (state[first] === UNSEEN) trail.push(first);
    while (trail.length > 0) {
      const node = trail[trail.length - 1] as number;
      const edge = firstEdge[node] as number;
      state[node] = edge < 0 ? CLOSED : OPEN;
      if (edge < 0) {
        trail.pop();
        continue;
      }
      firstEdge[node] = nextEdge[edge] as number;
      const target = targets[edge] as number;
      if (state[target] === UNSEEN) trail.push(target);
      else if (state[target] === OPEN) {
        const problem = describe(tasks, trail.slice(trail.indexOf(target)));
        if (problem && problems.push(problem) === MOST_CYCLES) return problems;
      }
    }
  }
  return problems;
}

/** Each node's edges as a linked list, which ends at -1. */
function waitsOf(tasks: readonly Task[], positions: ReadonlyMap<string, number>) {
  const firstEdge = new Int32Array(2 * tasks.length).fill(-1);
  const nextEdge: number[] = [];
  const targets: number[] = [];
  const wait = (node: number, target: number): void => {
    nextEdge.push(firstEdge[node] as number);
    firstEdge[node] = targets.push(target) - 1;
  };
  for (let index = 0; index < tasks.length; index++) {
    const { dependencies = [], parentTaskId } = tasks[index] as Task;
    wait(2 * index + 1, 2 * index);
    for (let item = 0; item < dependencies.length; item++) {
      const position = positions.get(dependencies[item] as string);
      if (position !== undefined) wait(2 * index, 2 * position + 1);
    }
    const parent = parentTaskId === undefined ? undefined : positions.get(parentTaskId);
    if (parent === undefined) continue;
    wait(2 * index, 2 * parent);
    wait(2 * parent + 1, 2 * index + 1);
  }
  return { firstEdge, nextEdge, targets };
}

/** Undefined for a circle of finishes alone: it is a circle of parents, which shows among the starts too. */
function describe(tasks: readonly Task[], circle: number[]): ValueProblem | undefined {
  const from = circle.findIndex((node) => node % 2 === 0);
  if (from < 0) return undefined;
  const nodes = [...circle.slice(from), ...circle.slice(0, from + 1)];
  const idOf = (node: number) => (tasks[node >> 1] as Task).taskId;
  const start = nodes[0] as number;
  const steps = [idOf(start)];
  let path: ValueProblem['path'] | undefined;
  for (let index = 1; index < nodes.length; index++) {
    const [waiter, node] = [nodes[index - 1] as number, nodes[index] as number];
    if (waiter % 2 === node % 2) steps.push(`${idOf(node)} (its ${node % 2 === 0 ? 'parent' : 'child'})`);
    else if (node % 2 === 1) {
      steps.push(idOf(node));
      path ??= ['tasks', waiter >> 1, 'dependencies', tasks[waiter >> 1]?.dependencies?.indexOf(idOf(node)) ?? 0];
    }
  }
  const family = steps.some((step) => step.endsWith(')'))
    ? " A parent waits for its children, and a child for its parent's dependencies."
    : '';
  return {
    path: path ?? ['tasks', start >> 1, 'parentTaskId'],
    message: `These tasks wait for each other in a cycle: ${steps.join(' -> ')}.`,
    remedy: path ? `Remove one of these dependencies.${family}` : 'Remove one of these parents.',
  };
}
