import { didYouMean, refusal, valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { findTask } from '../../core/plan/find-task.ts';
import type { Result } from '../../generated/formats.ts';
import { writeDurably } from '../../platform/files.ts';
import { layoutOf } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import type { BuiltInStep } from './step.ts';

/** The steps that flows run as `taskbus step <name>`. Each is loaded only when it runs. */
const STEPS: Record<string, () => Promise<BuiltInStep>> = {
  'audit-facts': async () => (await import('../../features/audit/steps.ts')).gather,
  'audit-sort': async () => (await import('../../features/audit/steps.ts')).sort,
  'tidy-find': async () => (await import('../../features/tidy/steps.ts')).find,
  'tidy-note': async () => (await import('../../features/tidy/steps.ts')).fileNote,
  'retro-look': async () => (await import('../../features/retro/steps.ts')).look,
  'retro-propose': async () => (await import('../../features/retro/steps.ts')).propose,
  gate: async () => (await import('../../features/lifecycle/gates.ts')).gate,
  deploy: async () => (await import('../../features/lifecycle/deploy.ts')).deploy,
  design: async () => (await import('../../features/design-qa/design.ts')).design,
  screenshots: async () => (await import('../../features/design-qa/screenshots.ts')).screenshots,
};

/** Runs a step as the attempt that the environment describes, and writes its result. */
export async function runStep(name: string, args: readonly string[], workspace: string): Promise<Result> {
  const load = Object.hasOwn(STEPS, name) ? STEPS[name] : undefined;
  if (!load) {
    const names = Object.keys(STEPS);
    throw refusal(
      `There is no step named "${name}".`,
      didYouMean(name, names) ?? `The steps are: ${names.join(', ')}.`,
    );
  }
  const { TASKBUS_PROJECT: root, TASKBUS_TASK_ID: id, TASKBUS_RESULT: resultPath } = process.env;
  if (!root || !id || !resultPath) {
    throw refusal('`taskbus step` runs only as a step of a flow.', `In the flow, write: run: taskbus step ${name}`);
  }
  const layout = layoutOf(root);
  const catalog = valueOrThrow(loadCatalog(layout));
  const { overview, archived } = readPlan(layout);
  const task = findTask(overview.tasks, id, archived);
  const step = await load();
  const said = await step({ layout, workspace, catalog, overview, task, args });
  const result: Result = { taskId: task.taskId, status: 'Done', ...said };
  writeDurably(resultPath, `${JSON.stringify(result, null, 2)}\n`);
  return result;
}
