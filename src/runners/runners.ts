import { type Config, EXTERNAL, isAgentCli, QUEUE } from '../core/catalog/catalog.ts';
import { queueRunner } from '../features/workers/client/queue-runner.ts';
import { builtInRunner } from './builtin.ts';
import { cliRunner } from './clis/cli-runner.ts';
import { commandRunner } from './command.ts';
import { externalRunner } from './external.ts';
import type { Runner } from './runner.ts';

/** The catalog has checked that the name is known. An entry under `runners` outranks a built-in runner. */
export function runnerNamed(config: Config, name: string): Runner {
  const defined = Object.hasOwn(config.runners, name) ? config.runners[name] : undefined;
  if (defined) return commandRunner(defined);
  if (isAgentCli(name)) return cliRunner(config, name);
  if (name === QUEUE) return queueRunner(config);
  return name === EXTERNAL ? externalRunner : builtInRunner;
}
