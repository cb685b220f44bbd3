import { didYouMean, type ValueProblem } from '../../base/problem.ts';
import type { Delegation, FlowDefinition, StepDefinition } from '../../generated/formats.ts';
import { type Catalog, findMode } from './catalog.ts';
import { edgesOf } from './flow.ts';
import { stepProblems } from './step-problems.ts';

type Steps = ReadonlyMap<string, StepDefinition>;

/** Finds the problems that a flow's schema cannot express. `name` is undefined for a flow written inline. */
export function flowProblems(
  name: string | undefined,
  flow: FlowDefinition,
  catalog: Pick<Catalog, 'modes' | 'flows'>,
): ValueProblem[] {
  const steps: Steps = new Map(Object.entries(flow.steps));
  const local = [...steps].flatMap(([stepName, step]) =>
    stepProblems(stepName, step, steps, catalog).map((problem) => ({
      ...problem,
      path: ['steps', stepName, ...problem.path],
    })),
  );
  return [
    ...local,
    // A misspelt target or a bad name would make sound steps look unreachable.
    ...(local.length === 0 ? unreachableSteps(steps) : []),
    ...unboundedLoop(steps),
    ...(name === undefined ? [] : recursion(name, steps, catalog.flows)),
  ];
}

function unreachableSteps(steps: Steps): ValueProblem[] {
  const [first] = steps.keys();
  if (first === undefined) return [];
  const reached = new Set([first]);
  for (const name of reached) for (const edge of edgesOf(steps.get(name) ?? {})) reached.add(edge.to);
  return [...steps.keys()]
    .filter((name) => !reached.has(name))
    .map((name) => ({
      path: ['steps', name],
      message: `Step "${name}" can never be reached from the first step, "${first}".`,
      remedy: 'Lead to it with next, outcomes or exhausted, or remove it.',
    }));
}

function unboundedLoop(steps: Steps): ValueProblem[] {
  const loop = findCycle(steps.keys(), (name) => {
    const step = steps.get(name) ?? {};
    const bounded = step.max_visits !== undefined || step.ask !== undefined;
    return edgesOf(step)
      .filter((edge) => edge.key === 'exhausted' || !bounded)
      .map((edge) => edge.to);
  });
  if (loop?.[0] === undefined) return [];
  const spent = loop.find((name) => steps.get(name)?.max_visits !== undefined);
  return [
    {
      path: ['steps', loop[0]],
      message: `This loop has no bound: ${loop.join(' -> ')}.`,
      remedy:
        spent === undefined
          ? 'Give one of its steps max_visits.'
          : `Step "${spent}" stays in the loop once its visits are spent. Lead its exhausted out of the loop.`,
    },
  ];
}

function recursion(name: string, steps: Steps, flows: Catalog['flows']): ValueProblem[] {
  return [...steps].flatMap(([stepName, step]) => {
    const chain = step.flow === undefined ? undefined : chainOfFlows(step.flow, name, flows);
    if (chain === undefined) return [];
    return {
      path: ['steps', stepName, 'flow'],
      message: `Flow "${name}" runs itself: ${[name, ...chain].join(' -> ')}.`,
      remedy: 'To repeat work, lead back to an earlier step and give it max_visits.',
    };
  });
}

function chainOfFlows(from: string, to: string, flows: Catalog['flows']): string[] | undefined {
  const chains = new Map([[from, [from]]]);
  for (const [name, chain] of chains) {
    if (name === to) return chain;
    for (const { flow } of Object.values(flows.get(name)?.steps ?? {})) {
      if (flow !== undefined && !chains.has(flow)) chains.set(flow, [...chain, flow]);
    }
  }
  return undefined;
}

/** The first cycle, with its first name repeated last. It keeps its own stack, since a flow may be very long. */
function findCycle(names: Iterable<string>, successors: (name: string) => string[]): string[] | undefined {
  const state = new Map<string, 'open' | 'closed'>();
  const trail = [{ name: '', ahead: [...names].reverse() }];
  for (let top = trail.at(-1); top !== undefined; top = trail.at(-1)) {
    const next = top.ahead.pop();
    if (next === undefined) {
      state.set(top.name, 'closed');
      trail.pop();
    } else if (state.get(next) === 'open') {
      const path = trail.map(({ name }) => name);
      return [...path.slice(path.lastIndexOf(next)), next];
    } else if (!state.has(next)) {
      state.set(next, 'open');
      trail.push({ name: next, ahead: successors(next).reverse() });
    }
  }
  return undefined;
}

/** The modes, flows and runners that a task names and the project does not have. Paths start at the delegation. */
export function delegationProblems(
  { suggested_mode: mode, flow, runner }: Delegation,
  catalog: Catalog,
): ValueProblem[] {
  const problems: ValueProblem[] = [];
  if (mode !== undefined && !findMode(catalog, mode))
    problems.push(unknown('suggested_mode', 'mode', mode, catalog.modes.keys()));
  if (runner !== undefined && !catalog.runners.includes(runner)) {
    problems.push(unknown('runner', 'runner', runner, catalog.runners));
  }
  if (typeof flow === 'string' && !catalog.flows.has(flow))
    problems.push(unknown('flow', 'flow', flow, catalog.flows.keys()));
  if (typeof flow === 'object') {
    problems.push(
      ...flowProblems(undefined, flow, catalog).map((problem) => ({ ...problem, path: ['flow', ...problem.path] })),
    );
  }
  return problems;
}

function unknown(key: string, noun: string, name: string, known: Iterable<string>): ValueProblem {
  const names = [...known];
  return {
    path: [key],
    message: `There is no ${noun} named "${name}".`,
    remedy: didYouMean(name, names) ?? `The ${noun}s are: ${names.join(', ')}.`,
  };
}
