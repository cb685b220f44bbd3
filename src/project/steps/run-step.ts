import { readFileSync } from 'node:fs';
import { didYouMean, refusal, valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import type { ThreadEntry } from '../../core/engine/events.ts';
import { findTask } from '../../core/plan/find-task.ts';
import type { Result } from '../../generated/formats.ts';
import { writeDurably } from '../../platform/files.ts';
import { layoutOf } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { features } from '../features.ts';

/** Runs a step as the attempt that the environment describes, and writes its result. */
export async function runStep(name: string, args: readonly string[], workspace: string): Promise<Result> {
  const steps = new Map(features().flatMap((feature) => Object.entries(feature.steps ?? {})));
  const load = steps.get(name);
  if (!load) {
    const names = [...steps.keys()];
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
  const thread = readJson<ThreadEntry[]>(process.env.TASKBUS_THREAD) ?? [];
  const lastResult = readJson<Result>(process.env.TASKBUS_LAST_RESULT) ?? {};
  const step = await load();
  const said = await step({ layout, workspace, catalog, overview, task, thread, lastResult, args });
  const result: Result = { taskId: task.taskId, status: 'Done', ...said };
  writeDurably(resultPath, `${JSON.stringify(result, null, 2)}\n`);
  return result;
}

function readJson<T>(path: string | undefined): T | undefined {
  return path ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}
