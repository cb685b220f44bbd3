import { didYouMean, refusal } from '../core/problem.ts';
import { routesOf } from '../core/triage.ts';
import type { Question } from '../generated/formats.ts';
import type { Layout } from '../store/layout.ts';
import { ensureRunFolder } from '../store/run-folder.ts';
import { submit } from './requests.ts';
import { intentOf } from './run-options.ts';
import { Session } from './session.ts';

export interface Submitted {
  taskId?: string;
  route?: string;
  /** The request is unclear, and became this question instead of a task. */
  question?: Question;
}

/** Makes a task of a request, for a run or a claim to take. Only triage is paid for, unless `route`, `mode` or `flow` skips it. */
export async function submitRequest(
  layout: Layout,
  request: string,
  options: { route?: string; mode?: string; flow?: string; signal?: AbortSignal } = {},
): Promise<Submitted> {
  const intent = intentOf(layout, { request, mode: options.mode, flow: options.flow });
  const { catalog } = intent;
  if (intent.requestId !== undefined) return { taskId: intent.requestId };
  if (intent.request === undefined) throw refusal('That asks for no new work.', 'Say what is to be done.');
  const routes = routesOf(catalog);
  const route = options.route === undefined ? undefined : routes.get(options.route);
  if (options.route !== undefined && !route) {
    throw refusal(
      `There is no route named "${options.route}".`,
      didYouMean(options.route, routes.keys()) ?? `The routes are: ${[...routes.keys()].join(', ')}.`,
    );
  }
  const chosen = intent.chosen ?? (route && { suggested_mode: route.mode, flow: route.flow });
  const text = intent.request;
  let taken = options.route;
  const onEvent = (event: { type: string; route?: string }): void => {
    if (event.type === 'triaged') taken ??= event.route;
  };
  ensureRunFolder(layout);
  return Session.run(
    { layout, catalog, repository: undefined, budgetUsd: catalog.config.budget_usd, signal: options.signal, onEvent },
    async (session) => {
      const submitted = await submit(session.context, {
        request: text,
        chosen,
        signal: session.signal,
        forLater: true,
      });
      session.flushJournal();
      if (!submitted) throw refusal(session.stopped ?? 'The request was not submitted.');
      return 'task' in submitted ? { taskId: submitted.task.taskId, route: taken } : submitted;
    },
  );
}
