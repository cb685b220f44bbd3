import { type Config, EXTERNAL, isAgentCli } from '../core/catalog/catalog.ts';
import { builtInRunner } from './builtin.ts';
import { cliRunner } from './clis/cli-runner.ts';
import { commandRunner } from './command.ts';
import type { Runner } from './runner.ts';
import { addedRunner, externalRunner } from './runner.ts';

/** The catalog has checked that the name is known. An entry under `runners` outranks a built-in runner. */
export function runnerNamed(config: Config, name: string): Runner {
  const defined = Object.hasOwn(config.runners, name) ? config.runners[name] : undefined;
  if (defined) return commandRunner(defined);
  if (isAgentCli(name)) return cliRunner(config, name);
  if (name === EXTERNAL) return externalRunner;
  return addedRunner(config, name) ?? builtInRunner;
}
