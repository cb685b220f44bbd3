import { resolve } from 'node:path';
import type { Command } from 'commander';
import { callOf } from '../command.ts';

/** Flows call this for what needs no model. */
export function addStepCommand(program: Command): void {
  program
    .command('step <name> [args...]', { hidden: true })
    .action(async (name: string, args: string[], _flags, command: Command) => {
      const call = callOf(command);
      const { runStep } = await import('../../project/steps/run-step.ts');
      await call.show(await runStep(name, args, resolve(call.folder)), ({ summary = '' }) => summary);
    });
}
