import type { Command } from 'commander';
import { callOf, examples } from '../command.ts';

export function addGitHubCommands(program: Command): void {
  program
    .command('github')
    .description('take requests from GitHub issues')
    .usage('sync')
    .helpCommand(false)
    .command('sync')
    .description('make a request of each open issue that has the label')
    .option('--repo <owner/name>', 'by default github.repo, or that of the remote origin')
    .option('--label <label>', 'by default github.label, or taskbus')
    .option('--dry-run', 'only print; change nothing here or on GitHub')
    .addHelpText(
      'after',
      examples('taskbus github sync', 'taskbus github sync --repo acme/shop --label agent --dry-run'),
    )
    .action(async (flags: { repo?: string; label?: string; dryRun?: boolean }, command: Command) =>
      (await import('../actions/github.ts')).githubSync(callOf(command), flags),
    );
}
