import type { Command } from 'commander';
import type { WorkerFlags } from '../actions/worker.ts';
import { callOf, examples } from '../command.ts';

export function addWorkerCommand(program: Command): void {
  program
    .command('worker')
    .description('make attempts and run checks for a coordinator elsewhere')
    .option('--redis <url>', "the coordinator's Redis (default: workers.redis in the config)")
    .option('-j, --jobs <n>', 'attempts at once (default: 1)', Number)
    .option('--runner <name>', "who makes them here (default: the config's runner, or anthropic)")
    .option('--remote <name>', 'the git remote that code travels through (default: origin)')
    .option('--queue <name>', 'default: workers.queue in the config, or taskbus')
    .option('--name <name>', 'what the coordinator calls it (default: host and pid)')
    .addHelpText(
      'after',
      examples('taskbus worker --redis redis://build:6379 --jobs 4', 'taskbus -C ~/shop-clone worker --runner claude'),
    )
    .action(async (flags: WorkerFlags, command: Command) =>
      (await import('../actions/worker.ts')).workerCommand(callOf(command), flags),
    );
}
