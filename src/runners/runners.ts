import { type Config, EXTERNAL } from '../core/catalog.ts';
import { builtInRunner } from './builtin.ts';
import { commandRunner } from './command.ts';
import { externalRunner } from './external.ts';
import type { Runner } from './runner.ts';

/** The catalog has checked that the name is known. An entry under `runners` outranks a built-in runner. */
export function runnerNamed(config: Config, name: string): Runner {
  const defined = Object.hasOwn(config.runners, name) ? config.runners[name] : undefined;
  return defined ? commandRunner(defined) : name === EXTERNAL ? externalRunner : builtInRunner;
}
