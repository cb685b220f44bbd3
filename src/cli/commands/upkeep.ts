import { resolve } from 'node:path';
import type { Command } from 'commander';
import { plural } from '../../base/text.ts';
import { callOf, examples } from '../command.ts';
import { print, problemLines, sanitised } from '../output.ts';

export function addUpkeepCommands(program: Command): void {
  program
    .command('check')
    .description('report every problem in the state files, with file and line')
    .option('--fix', 'convert an older layout, resolve a git conflict, and rename files for Windows')
    .addHelpText('after', examples('taskbus check', 'taskbus check --fix'))
    .action(async (flags: { fix?: boolean }, command: Command) => {
      const call = callOf(command);
      const report = await (await import('../../project/edit/check.ts')).check(call.project(), flags);
      await call.show(report, ({ fixed, problems }) => {
        const errors = problems.filter(({ severity }) => severity === 'error').length;
        const total =
          problems.length === 0
            ? 'No problems.'
            : `${plural(errors, 'error')}, ${plural(problems.length - errors, 'warning')}.`;
        return [...fixed, ...problemLines(problems), total];
      });
      process.exitCode = report.ok ? 0 : 1;
    });

  program
    .command('doctor')
    .description('check git, the runner, its key, the sandbox and the checks')
    .option('--skip-checks', "do not run the project's checks")
    .addHelpText('after', examples('taskbus doctor', 'taskbus doctor --skip-checks'))
    .action(async (flags: { skipChecks?: boolean }, command: Command) => {
      const call = callOf(command);
      const [{ doctor }, { findingText, verdictText }] = await Promise.all([
        import('../../features/setup/doctor.ts'),
        import('../views/setup.ts'),
      ]);
      const report = await doctor(call.project(), {
        ...flags,
        onFinding: call.json ? undefined : (finding) => print(findingText(sanitised(finding))),
      });
      await call.show(report, verdictText);
      process.exitCode = report.ok ? 0 : 1;
    });

  program
    .command('sync')
    .description('take in results and recover after a crash; start no agent')
    .addHelpText('after', examples('taskbus sync'))
    .action(async (_flags, command: Command) => {
      process.exitCode = await (await import('../actions/run.ts')).syncCommand(callOf(command));
    });

  program
    .command('stop')
    .description('end the run or worker and its agents, keeping partial work')
    .addHelpText('after', examples('taskbus stop'))
    .action(async (_flags, command: Command) => {
      const call = callOf(command);
      await call.show(
        await (await import('../../project/run/stop.ts')).stop(call.project()),
        ({ coordinator, worker, attempts }) => {
          const ended = [
            ...(coordinator === null ? [] : [`the run (pid ${coordinator})`]),
            ...(worker === undefined ? [] : [`the worker (pid ${worker})`]),
            ...(attempts.length > 0 ? [plural(attempts.length, 'attempt')] : []),
          ];
          return ended.length === 0 ? 'Nothing is running.' : `Stopped ${ended.join(' and ')}.`;
        },
      );
    });

  program
    .command('archive')
    .description('move finished tasks to .state/archive/')
    .option('--dry-run', 'only list them')
    .addHelpText('after', examples('taskbus archive --dry-run', 'taskbus archive'))
    .action(async (flags: { dryRun?: boolean }, command: Command) => {
      const call = callOf(command);
      await call.show(
        await (await import('../../project/edit/archive.ts')).archive(call.project(), flags),
        ({ archived, file }) => {
          if (archived.length === 0) return 'There is nothing to archive.';
          return file === undefined
            ? ['Would archive:', ...archived.map((id) => `  ${id}`)]
            : `Moved ${plural(archived.length, 'task')} to ${file}.`;
        },
      );
    });

  program
    .command('flows')
    .description('list the flows, or draw one')
    .argument('[name]')
    .option('--mermaid', 'draw it as a Mermaid diagram')
    .addHelpText('after', examples('taskbus flows', 'taskbus flows review', 'taskbus flows build --mermaid'))
    .action(async (name: string | undefined, flags: { mermaid?: boolean }, command: Command) =>
      (await import('../actions/catalog.ts')).flowsCommand(callOf(command), name, flags),
    );

  program
    .command('modes')
    .description('list the modes')
    .addHelpText('after', examples('taskbus modes'))
    .action(async (_flags, command: Command) => (await import('../actions/catalog.ts')).modesCommand(callOf(command)));

  // Git calls this; `init` registers it.
  program
    .command('merge-driver <base> <ours> <theirs>', { hidden: true })
    .action(async (base: string, ours: string, theirs: string) => {
      const { clean, messages } = (await import('../../git/merge/merge-driver.ts')).mergeOverviewFiles(
        base,
        ours,
        theirs,
      );
      for (const message of sanitised(messages)) console.error(message);
      process.exitCode = clean ? 0 : 1;
    });
}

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
