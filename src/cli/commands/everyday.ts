import type { Command } from 'commander';
import { refusal } from '../../base/problem.ts';
import { routeByRule } from '../../core/catalog/routes.ts';
import type { RunFlags } from '../actions/run.ts';
import { type Call, callOf, collect, dollarsIn, examples } from '../command.ts';
import { forOnePass } from '../v8-tuning.ts';

/** Each action imports what it needs, so that a command loads nothing of the others. */
export function addEverydayCommands(program: Command): void {
  program
    .command('init')
    .description('set a project up, overwriting nothing')
    .addHelpText('after', examples('taskbus init', 'taskbus init -C ../shop'))
    .action(async (_flags, command: Command) => {
      const call = callOf(command);
      const [{ initProject }, { existingFolder }, { initText }] = await Promise.all([
        import('../../features/setup/init.ts'),
        import('../../store/layout.ts'),
        import('../views/setup.ts'),
      ]);
      await call.show(await initProject(existingFolder(call.folder)), initText);
    });

  program
    .command('run')
    .description('carry out a request, or with none the whole plan')
    .argument('[request...]', 'what you want, in your own words')
    .option('--only <id...>', 'only these tasks and their subtasks', collect)
    .option('-j, --jobs <n>', 'attempts at once (default: 4 in git, 1 in place)', Number)
    .option('--in-place', 'work in the project folder, and commit nothing')
    .option('--branch <name>', 'switch to this new branch first')
    .option('--mode <mode>', 'give the request to this mode, with no triage')
    .option('--flow <flow>', 'give the request to this flow, with no triage')
    .option('--budget <usd>', 'pause once this run has spent so much (default: 10)', dollarsIn)
    .option('-y, --yes', 'approve the plan without asking')
    .option('--hold-plans', 'do not approve the plans that were saved earlier')
    .option('--dry-run', 'print what would run; spend and change nothing')
    .option('--watch', 'stay up, and start what is added or answered later')
    .addHelpText(
      'after',
      examples(
        'taskbus run "add a --json flag and document it"',
        'taskbus run --mode docu-crafter "explain the cache in the README"',
        'taskbus run --jobs 8 --budget 5',
        'taskbus run --only 020 030',
      ),
    )
    .action(async (words: string[], flags: RunFlags, command: Command) => {
      const request = words.join(' ');
      const call = callOf(command);
      // An unset variable in a script must not start the whole plan.
      if (words.length > 0 && request.trim() === '')
        throw refusal('The request is empty.', 'To carry out the whole plan, give none: taskbus run');
      if (routeByRule(request) === 'status' && !flags.mode && !flags.flow) return showStatus(call, {});
      const { runCommand } = await import('../actions/run.ts');
      process.exitCode = await runCommand(call, request, flags);
    });

  program
    .command('plan')
    .description('turn an idea or a document into a spec and a plan to approve')
    .argument('[idea...]', 'your own words, or a file such as prd.md; with neither, the planning under way goes on')
    .option('--flow <flow>', 'lifecycle takes it on through build, review and deploy (default: plan)')
    .option('--in-place', 'work in the project folder, and commit nothing')
    .option('--budget <usd>', 'pause once this run has spent so much (default: 10)', dollarsIn)
    .option('-y, --yes', 'approve the plan without asking, and carry it out')
    .option('--dry-run', 'print what would run; spend and change nothing')
    .addHelpText(
      'after',
      examples(
        'taskbus plan "a site for sharing recipes"',
        'taskbus plan prd.md',
        'taskbus plan prd.md --flow lifecycle',
      ),
    )
    .action(async (words: string[], flags: RunFlags, command: Command) => {
      const { planCommand } = await import('../actions/planning.ts');
      process.exitCode = await planCommand(callOf(command), words.join(' '), flags);
    });

  program
    .command('status')
    .description('show the plan, open work first')
    .option('--all', 'list every task, the finished ones too')
    .addHelpText('after', examples('taskbus status', 'taskbus status --json | jq .counts'))
    .action((flags: { all?: boolean }, command: Command) => showStatus(callOf(command), flags));

  program
    .command('next')
    .description('show the task that would start next')
    .addHelpText('after', examples('taskbus next', 'taskbus next --json | jq -r .taskId'))
    .action(async (_flags, command: Command) => {
      const call = callOf(command);
      const { next } = await import('../../project/read/status.ts');
      await call.show(next(forOnePass(call.project())), async (value) =>
        (await import('../views/task.ts')).nextText(value),
      );
    });

  program
    .command('show')
    .description('show one task: its criteria, result, history and spend')
    .argument('<id>', 'an id, or a unique prefix of one')
    .addHelpText('after', examples('taskbus show 020'))
    .action(async (id: string, _flags, command: Command) => {
      const call = callOf(command);
      const [{ show }, { detailText }] = await Promise.all([
        import('../../project/read/show.ts'),
        import('../views/task.ts'),
      ]);
      await call.show(await show(forOnePass(call.project()), id), detailText);
    });

  program
    .command('inbox')
    .description('see the questions that wait for you, one at a time')
    .option('--all', 'print all of them')
    .addHelpText('after', examples('taskbus inbox'))
    .action(async (flags: { all?: boolean }, command: Command) =>
      (await import('../actions/inbox.ts')).inboxCommand(callOf(command), flags),
    );

  program
    .command('answer')
    .description('answer a question')
    .argument('<id>', "the question's id, or its task's")
    .argument('<text...>', 'one of its options, or your own words')
    .addHelpText(
      'after',
      examples(
        'taskbus answer 020 approve',
        'taskbus answer 030 "use Postgres"',
        'taskbus answer 040 "retry: mind the time zone"',
      ),
    )
    .action(async (id: string, words: string[], _flags, command: Command) =>
      (await import('../actions/inbox.ts')).answerCommand(callOf(command), id, words.join(' ')),
    );

  program
    .command('dismiss')
    .description('put a question off for 30 minutes')
    .argument('<id>', "the question's id, or its task's")
    .addHelpText(
      'after',
      `\nThe third time, the agent goes on with an assumption if that is safe.\n${examples('taskbus dismiss 030')}`,
    )
    .action(async (id: string, _flags, command: Command) =>
      (await import('../actions/inbox.ts')).dismissCommand(callOf(command), id),
    );

  program
    .command('ui')
    .description('watch and steer the work in a browser')
    .option('--port <n>', 'listen on this port (default: any free one)', Number)
    .option('--no-open', 'only print the address')
    .addHelpText('after', examples('taskbus ui', 'taskbus ui --port 4700 --no-open'))
    .action(async (flags: { port?: number; open: boolean }, command: Command) =>
      (await import('../actions/ui.ts')).uiCommand(callOf(command), flags),
    );

  program
    .command('demo')
    .description('show a whole run on an example project, with no key')
    .option('--ui', 'watch it in the dashboard')
    .option('--no-open', "with --ui, only print the dashboard's address")
    .addHelpText('after', examples('taskbus demo', 'taskbus demo --ui'))
    .action(async (flags: { ui?: boolean; open: boolean }, command: Command) => {
      if (flags.ui) return (await import('../actions/demo-ui.ts')).demoUiCommand(callOf(command), flags);
      process.exitCode = await (await import('../actions/demo.ts')).demoCommand(callOf(command));
    });
}

async function showStatus(call: Call, { all = false }: { all?: boolean }): Promise<void> {
  const value = (await import('../../project/read/status.ts')).status(forOnePass(call.project()));
  await call.show(value, async (safe) => (await import('../views/status.ts')).statusText(safe, all));
}
