import { refusal } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { outlineOf } from '../../core/plan/outline.ts';
import type { SplitOptions } from '../../project/edit/split.ts';
import type { Call } from '../command.ts';
import { untilInterrupted } from '../interruption.ts';
import { paint } from '../output.ts';
import type { RunFlags } from './run.ts';

export async function planCommand(call: Call, idea: string, { flow = 'plan', ...flags }: RunFlags): Promise<number> {
  const [{ planningFor }, { runCommand }] = await Promise.all([
    import('../../project/run/plan-request.ts'),
    import('./run.ts'),
  ]);
  const layout = call.project();
  const planning =
    planningFor(layout, call.folder, idea, flow) ?? planningFor(layout, call.folder, await askForIdea(call), flow);
  if (!planning) throw refusal('There is nothing to plan.', 'Give an idea or a document: taskbus plan prd.md');
  const { request = '', keepDocument, ...chosen } = planning;
  if (!flags.dryRun) keepDocument?.();
  // Running `plan` again must not approve a plan that is waiting.
  return runCommand(call, request, { ...flags, ...chosen, holdPlans: !flags.yes });
}

export async function splitCommand(call: Call, id: string, options: SplitOptions): Promise<number> {
  const { split } = await import('../../project/edit/split.ts');
  return untilInterrupted(async (signal) => {
    const done = await split(call.project(), id, { ...options, signal });
    await call.show(done, ({ taskId, subtasks, dry_run: isDry }) => [
      `${isDry ? 'Would split' : 'Split'} ${taskId} into ${plural(subtasks.length, 'task')}:`,
      ...outlineOf(subtasks, taskId).map((line) => `  ${line}`),
      paint.dim(isDry ? 'This was a dry run: the plan is as it was.' : '`taskbus run` carries them out.'),
    ]);
    return 0;
  });
}

async function askForIdea(call: Call): Promise<string> {
  if (!call.mayPrompt()) return '';
  const { isCancel, text } = await import('@clack/prompts');
  const idea = await text({ message: 'What do you want to build?' });
  return isCancel(idea) ? '' : (idea ?? '');
}
