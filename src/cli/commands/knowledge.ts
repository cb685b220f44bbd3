import type { CliCommand } from '../command.ts';

export function addKnowledgeCommands(program: CliCommand): void {
  program
    .command('ask')
    .description('answer a question about the project, with sources, in 45 s')
    .argument('<question...>')
    .option('--long', 'make it a research task, which the asking task waits for')
    .option('--task <id>', 'the task that asks (default: $TASKBUS_TASK_ID)')
    .examples('taskbus ask "where are prices rounded?"', 'taskbus ask --long "which callers rely on the old order?"')
    .runs(async (call, words: string[], flags: { long?: boolean; task?: string }) => {
      const { askCommand } = await import('../actions/knowledge.ts');
      return askCommand(call, words.join(' '), flags);
    });

  program
    .command('knowledge')
    .description('search the notes and past decisions')
    .argument('[query...]', 'with none, the newest notes are listed')
    .option('--limit <n>', 'the most notes to show (default: 5)', Number)
    .examples('taskbus knowledge rounding', 'taskbus knowledge --limit 20')
    .runs(async (call, words: string[], flags: { limit?: number }) =>
      (await import('../actions/knowledge.ts')).knowledgeCommand(call, words.join(' '), flags),
    );
}
