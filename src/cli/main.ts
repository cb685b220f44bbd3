import { readFileSync } from 'node:fs';
import { CommanderError } from 'commander';
import { FEATURES } from '../app.ts';
import { formatProblem, type Problem, TaskbusError } from '../base/problem.ts';
import { packageFile } from '../platform/package-files.ts';
import { useFeatures } from '../project/features.ts';
import { CliCommand, examples, refuseFlagAmongWords } from './command.ts';
import { addChoreCommands } from './commands/chores.ts';
import { addClaimCommands, addWorkerCommand } from './commands/claims.ts';
import { addEverydayCommands } from './commands/everyday.ts';
import { addIdeCommands } from './commands/ide.ts';
import { addKnowledgeCommands } from './commands/knowledge.ts';
import { addGitHubCommands, addPlanCommands } from './commands/plan.ts';
import { addReviewCommands } from './commands/review.ts';
import { addStepCommand, addUpkeepCommands } from './commands/upkeep.ts';
import { GROUPED } from './help.ts';
import { printJson, sanitised } from './output.ts';
import { writeOut } from './standard-output.ts';

const EXIT_CODES = `
Exit codes:
  0  done
  1  a task failed, or check found an error
  2  bad usage, an unusable file, or a setup that you must fix
  3  nothing failed, and the rest waits for you`;

useFeatures(FEATURES);

const program = new CliCommand('taskbus')
  .description('Plans a request, runs coding agents on it, and lands what it has checked.')
  .option('-C <dir>', 'run as if started in this folder')
  .option('--json', 'print JSON alone (JSON Lines for run)')
  .version(JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version)
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how it is used.')
  .configureOutput({ writeOut })
  .helpCommand('help [command]', "show a command's arguments, flags and examples")
  .hook('preAction', (_program, command) => refuseFlagAmongWords(command, process.argv))
  .exitOverride()
  .addHelpText(
    'after',
    `${examples('taskbus demo', 'taskbus init', 'taskbus run "add a --json flag and document it"', 'taskbus status')}\n${EXIT_CODES}`,
  );
for (const addCommands of [
  addEverydayCommands,
  addPlanCommands,
  addClaimCommands,
  addReviewCommands,
  addKnowledgeCommands,
  addGitHubCommands,
  addChoreCommands,
  addIdeCommands,
  addUpkeepCommands,
  addWorkerCommand,
  addStepCommand,
]) {
  addCommands(program);
  // Only help and a mistyped name need all of the commands.
  if (program.commands.some((command) => command.name() === process.argv[2])) break;
}
// Configure this last, or the `github` command would inherit the groups.
program.configureHelp(GROUPED);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});

function report(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const isRefusal = error instanceof TaskbusError || error instanceof CommanderError;
  const problems = problemsIn(error);
  if (process.argv.includes('--json')) printJson({ type: 'error', problems });
  if (!(error instanceof CommanderError)) console.error(sanitised(problems).map(formatProblem).join('\n'));
  return isRefusal ? 2 : 70;
}

function problemsIn(error: unknown): Problem[] {
  if (error instanceof TaskbusError) return error.problems;
  if (error instanceof CommanderError) return [{ severity: 'error', message: error.message.replace(/^error: /, '') }];
  const message = `Internal error: ${error instanceof Error ? error.stack : String(error)}`;
  return [
    { severity: 'error', message, remedy: 'Nothing is lost, and `taskbus run` goes on from here. Please report it.' },
  ];
}
