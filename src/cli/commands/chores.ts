import { Option } from 'commander';
import type { ChoreFlags } from '../actions/chore.ts';
import { type CliCommand, dollarsIn } from '../command.ts';

export function addChoreCommands(program: CliCommand): void {
  program
    .command('impact')
    .description('show what an edit to a finished task or a spec affects')
    .option('--dry-run', 'only print; ask nothing')
    .examples('taskbus impact', 'taskbus impact --dry-run --json')
    .runs(async (call, { dryRun }: { dryRun?: boolean }) => {
      const [{ impact }, { proposalsText }] = await Promise.all([
        import('../../features/impact/impact.ts'),
        import('../views/question.ts'),
      ]);
      const found = await impact(call.project(), { dryRun });
      await call.show(
        found,
        ({ questions }) =>
          proposalsText(questions, dryRun) || 'No finished or running task is based on text that has changed.',
      );
      return found.questions.length > 0 && !dryRun ? 3 : 0;
    });

  addChore(program, 'audit', 'compare the plan with the code, and fix what has drifted');
  addChore(program, 'tidy', 'offer to remove dead code and stray agent notes')
    .addOption(
      new Option('--sure', 'remove the sure ones without asking').implies({ approve: 'sure' }).conflicts('all'),
    )
    .addOption(new Option('--all', 'remove all without asking').implies({ approve: 'all' }));
  addChore(program, 'retro', 'try small changes against what keeps going wrong');
}

/** Each runs the flow of its name. */
function addChore(program: CliCommand, name: 'audit' | 'tidy' | 'retro', description: string): CliCommand {
  return program
    .command(name)
    .description(description)
    .option('--dry-run', 'only print what can be found with no model')
    .option('--in-place', 'work in the project folder, and commit nothing')
    .option('--budget <usd>', 'the most that it may spend', dollarsIn)
    .examples(`taskbus ${name}`, `taskbus ${name} --dry-run`)
    .runs(async (call, flags: ChoreFlags & { dryRun?: boolean }) => {
      return flags.dryRun
        ? (await import('../actions/chore-previews.ts')).PREVIEWS[name](call)
        : (await import('../actions/chore.ts')).choreCommand(call, name, flags);
    });
}
