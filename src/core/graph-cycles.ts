import type { Task } from '../generated/formats.ts';
import type { Flaw } from './problem.ts';

const MOST_CYCLES = 10;
const [UNSEEN, OPEN, CLOSED] = [0, 1, 2] as const;

/**
 * The circles in which tasks wait for each other. Task n is two nodes: 2n, its start, waits for its
 * dependencies to finish and for its parent to start; 2n + 1, its finish, waits for its start and for
 * its children to finish. So a child inherits every ancestor's dependencies at the cost of one edge.
 */
export function cycleFlaws(tasks: readonly Task[], positions: ReadonlyMap<string, number>): Flaw[] {
  const waits = waitsOf(tasks, positions);
  const state = new Uint8Array(waits.length);
  const nextEdge = new Uint32Array(waits.length);
  const flaws: Flaw[] = [];
  const trail: number[] = [];
  for (let first = 0; first < waits.length; first++) {
    if (state[first] === UNSEEN) trail.push(first);
    while (trail.length > 0) {
      const node = trail[trail.length - 1] as number;
      const edge = nextEdge[node] as number;
      const target = waits[node]?.[edge];
      nextEdge[node] = edge + 1;
      state[node] = target === undefined ? CLOSED : OPEN;
      if (target === undefined) trail.pop();
      else if (state[target] === UNSEEN) trail.push(target);
      else if (state[target] === OPEN) {
        const flaw = describe(tasks, trail.slice(trail.indexOf(target)));
        // A circle of parents shows among the starts and again among the finishes.
        if (flaw && flaws.push(flaw) === MOST_CYCLES) return flaws;
      }
    }
  }
  return flaws;
}

function waitsOf(tasks: readonly Task[], positions: ReadonlyMap<string, number>): number[][] {
  const waits: number[][] = [];
  for (let index = 0; index < tasks.length; index++) waits.push([], [2 * index]);
  tasks.forEach(({ dependencies, parentTaskId }, index) => {
    dependencies?.forEach((id) => {
      const position = positions.get(id);
      if (position !== undefined) waits[2 * index]?.push(2 * position + 1);
    });
    const parent = parentTaskId === undefined ? undefined : positions.get(parentTaskId);
    if (parent === undefined) return;
    waits[2 * index]?.push(2 * parent);
    waits[2 * parent + 1]?.push(2 * index + 1);
  });
  return waits;
}

function describe(tasks: readonly Task[], circle: number[]): Flaw | undefined {
  const from = circle.findIndex((node) => node % 2 === 0);
  if (from < 0) return undefined;
  const nodes = [...circle.slice(from), ...circle.slice(0, from + 1)];
  const idOf = (node: number) => (tasks[node >> 1] as Task).taskId;
  const start = nodes[0] as number;
  const steps = [idOf(start)];
  let path: Flaw['path'] | undefined;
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
