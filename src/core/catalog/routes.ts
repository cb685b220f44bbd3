import type { Route } from '../../generated/formats.ts';
import type { Catalog } from './catalog.ts';

export const UNCLEAR = 'unclear';

/** Requests that need no model to be understood. */
export function routeByRule(request: string): 'status' | 'proceed' | undefined {
  const words = wordsOf(request)
    .trim()
    .replace(/^please | please$/g, '');
  if (/^((show|what s|what is)( me)? )?(the )?(project )?(status|progress)$/.test(words)) return 'status';
  const proceeds =
    /^(proceed|continue|resume|go|go on|go ahead|carry on|(run|execute|continue|carry out|proceed with) (the )?plan)$/;
  return proceeds.test(words) ? 'proceed' : undefined;
}

/** The config's routes, after one for each mode that lists trigger keywords. The last takes what no keyword matches. */
export function routesOf({ config, modes }: Catalog): Map<string, Route> {
  const triggered = [...modes.values()]
    .filter((mode) => mode.keywords?.length)
    .map(({ slug, description, keywords }): [string, Route] => [slug, { mode: slug, description, keywords }]);
  return new Map([...triggered, ...Object.entries(config.routes)]);
}

/** Picks a route when no model can be asked. A request that matches several routes has several parts, and gets planned. */
export function routeByKeywords(catalog: Catalog, request: string): string {
  const words = wordsOf(request);
  const routes = [...routesOf(catalog)];
  const matched = routes.filter(([, route]) => route.keywords?.some((keyword) => words.includes(wordsOf(keyword))));
  const ownMode = matched.find(([name]) => !Object.hasOwn(catalog.config.routes, name));
  const catchAll = routes.findLast(([, route]) => !route.keywords?.length) ?? routes.at(-1);
  return (ownMode ?? (matched.length === 1 ? matched[0] : catchAll))?.[0] ?? UNCLEAR;
}

/** Lower-case words with one space around each, so that only whole words match. */
function wordsOf(text: string): string {
  return ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
}
