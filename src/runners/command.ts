import { headline } from '../base/text.ts';
import type { RunnerDefinition } from '../generated/formats.ts';
import { shellProgram } from '../platform/wrapper.ts';
import type { Runner } from './runner.ts';

/** Runs any program as an agent, and shows what it prints as activity. */
export function commandRunner({ command, env }: RunnerDefinition): Runner {
  const [file = '', ...args] = typeof command === 'string' ? shellProgram(command) : command;
  return {
    reportsBy: 'file',
    obstacle: () => undefined,
    program: async ({ config, work }) => ({
      file,
      args,
      env: { TASKBUS_TIER: work.tier, TASKBUS_MODEL: config.models[work.tier], ...env },
    }),
    readLine: (line) => (line.trim() === '' ? [] : [{ type: 'activity', text: headline(line) }]),
  };
}
