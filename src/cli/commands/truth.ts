import type { Command } from 'commander';
import { callOf, examples } from '../command.ts';

export function addTruthCommands(program: Command): void {
  program.commandsGroup('Keep the plan true:');

  program
    .command('impact')
    .description('show what an edit to a finished task or a spec affects')
    .option('--dry-run', 'only print; ask nothing')
    .addHelpText('after', examples('taskbus impact', 'taskbus impact --dry-run --json'))
    .action(async ({ dryRun }: { dryRun?: boolean }, command: Command) => {
      const call = callOf(command);
      const [{ impact }, { proposalsText }] = await Promise.all([
        import('../../project/impact.ts'),
        import('../views/question.ts'),
      ]);
      const found = await impact(call.project(), { dryRun });
      await call.show(
        found,
        ({ questions }) =>
          proposalsText(questions, dryRun) || 'No finished or running work rests on text that has changed.',
      );
      process.exitCode = found.questions.length > 0 && !dryRun ? 3 : 0;
    });
}
