import type { Delegation } from '../generated/formats.ts';
import { type Catalog, findMode, runnerNames } from './catalog.ts';
import { flowFlaws } from './flow-flaws.ts';
import { didYouMean, type Flaw } from './problem.ts';

/** The modes, flows and runners that a task names and the project does not have. Paths start at the delegation. */
export function delegationFlaws({ suggested_mode: mode, flow, runner }: Delegation, catalog: Catalog): Flaw[] {
  const flaws: Flaw[] = [];
  if (mode !== undefined && !findMode(catalog, mode))
    flaws.push(unknown('suggested_mode', 'mode', mode, catalog.modes.keys()));
  if (runner !== undefined && !runnerNames(catalog.config).includes(runner)) {
    flaws.push(unknown('runner', 'runner', runner, runnerNames(catalog.config)));
  }
  if (typeof flow === 'string' && !catalog.flows.has(flow))
    flaws.push(unknown('flow', 'flow', flow, catalog.flows.keys()));
  if (typeof flow === 'object') {
    flaws.push(...flowFlaws(undefined, flow, catalog).map((flaw) => ({ ...flaw, path: ['flow', ...flaw.path] })));
  }
  return flaws;
}

function unknown(key: string, noun: string, name: string, known: Iterable<string>): Flaw {
  const names = [...known];
  return {
    path: [key],
    message: `There is no ${noun} named "${name}".`,
    remedy: didYouMean(name, names) ?? `The ${noun}s are: ${names.join(', ')}.`,
  };
}
