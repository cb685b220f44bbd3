import type { Command } from 'commander';
import { callOf, examples } from '../command.ts';

export function addKnowledgeCommands(program: Command): void {
  program
    .command('ask')
    .description('answer a question about the project, with sources, in 45 s')
    .argument('<question...>')
    .option('--long', 'make it a research task, which the asking task waits for')
    .option('--task <id>', 'the task that asks (default: $TASKBUS_TASK_ID)')
    .addHelpText(
      'after',
      examples('taskbus ask "where are prices rounded?"', 'taskbus ask --long "which callers rely on the old order?"'),
    )
    .action(async (words: string[], flags: { long?: boolean; task?: string }, command: Command) => {
      const { askCommand } = await import('../actions/knowledge.ts');
      process.exitCode = await askCommand(callOf(command), words.join(' '), flags);
    });

  program
    .command('knowledge')
    .description('search the notes and past decisions')
    .argument('[query...]', 'with none, the newest notes are listed')
    .option('--limit <n>', 'the most notes to show (default: 5)', Number)
    .addHelpText('after', examples('taskbus knowledge rounding', 'taskbus knowledge --limit 20'))
    .action(async (words: string[], flags: { limit?: number }, command: Command) =>
      (await import('../actions/knowledge.ts')).knowledgeCommand(callOf(command), words.join(' '), flags),
    );
}
