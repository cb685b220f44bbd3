import { digestOf } from '../../base/digest.ts';
import { bullets } from '../../brief/fit.ts';
import { labelKey } from '../../core/catalog/flow.ts';
import { routeByKeywords, routesOf, UNCLEAR } from '../../core/catalog/routes.ts';
import type { Route } from '../../generated/formats.ts';
import type { RunContext } from '../context.ts';
import { consult, forgetConsultation } from './consult.ts';

export type Triage = ({ route: Route; title?: string } | { question: string }) & {
  /** Call this once the answer is in the plan. Until then a restart finds the answer, and does not pay again. */
  forget(): void;
};

/** Asks the cheap model where a request goes. If it cannot say, keywords decide. */
export async function triage(
  context: RunContext,
  request: string,
  goal: string | undefined,
  signal: AbortSignal,
): Promise<Triage> {
  const routes = routesOf(context.catalog);
  const described = [...routes].map(([name, { description = '', keywords = [] }]) => {
    const isOwnMode = !Object.hasOwn(context.catalog.config.routes, name);
    return `${name}: ${description}${isOwnMode ? ` Its triggers: ${keywords.join(', ')}.` : ''}`;
  });
  const id = `triage-${digestOf(request)}`;
  const outcomes = [...routes.keys(), UNCLEAR];
  const consulted = await consult(context, {
    id,
    step: 'triage',
    outcomes,
    signal,
    matter: [
      {
        title: 'The routes',
        text: bullets([
          ...described,
          `${UNCLEAR}: You cannot tell what is wanted. Put your question in \`questions\`.`,
        ]),
      },
      { title: "The project's goal", text: goal ?? '' },
      { title: 'Route this request', text: request },
    ],
  });

  const result = 'result' in consulted ? consulted.result : undefined;
  const chosen = outcomes.find((name) => labelKey(name) === labelKey(result?.outcome ?? ''));
  const name = chosen ?? routeByKeywords(context.catalog, request);
  const failure = 'failure' in consulted ? consulted.failure : (result?.error_message ?? 'it named no route');
  const how = chosen ? ({ decided_by: 'model' } as const) : ({ decided_by: 'keywords', reason: failure } as const);
  if (!signal.aborted) context.emit({ type: 'triaged', request, route: name, ...how });

  const route = routes.get(name);
  const forget = (): void => forgetConsultation(context, id);
  if (route) return { route, title: chosen && result?.summary, forget };
  return { question: result?.questions?.join('\n') || result?.summary || 'What would you like to have done?', forget };
}
