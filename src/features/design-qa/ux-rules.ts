import { nearest } from '../../base/problem.ts';
import type { UxPage, UxSpec } from '../../generated/formats.ts';

const TOKEN_GROUPS = ['color', 'type', 'space'];

/** One rule, applied to one place in the spec. */
interface UxCheck {
  holds: boolean;
  gap: string;
  fix: string;
  /** The gap is critical: it would leave a user with no way forward. */
  breaks?: boolean;
}

const UX_RULES: Record<string, (spec: UxSpec) => Iterable<UxCheck>> = {
  hierarchy,
  components,
  layout,
  tokens,
  data,
  'user flows': userFlows,
};

function* hierarchy(spec: UxSpec): Generator<UxCheck> {
  const { pages, navigation = [] } = spec;
  const ids = pages.map(({ id }) => id);
  const reached = reachable(spec);
  const leadsSomewhere = (from: string, to: string): UxCheck =>
    breaking(
      ids.includes(to),
      `${from} has a dead link to "${to}".`,
      suggestion(to, ids, 'Add that page, or drop the link.'),
    );
  if (pages.length > 1)
    yield breaking(navigation.length > 0, 'There is no navigation.', 'List the main pages under `navigation`.');
  for (const to of navigation) yield leadsSomewhere('The navigation', to);
  for (const [place, { id, purpose, links = [] }] of pages.entries()) {
    const page = pageNamed(id);
    if (ids.indexOf(id) < place) yield breaking(false, `Two pages have the id "${id}".`, 'Merge them, or rename one.');
    yield check(isSaid(purpose), `${page} has no purpose.`, 'Say what a user comes there to do.');
    yield breaking(reached.has(id), `${page} cannot be reached.`, 'Link to it from the page where a user needs it.');
    for (const to of links) yield leadsSomewhere(page, to);
  }
}

function* components({ pages, components: defined = {} }: UxSpec): Generator<UxCheck> {
  const names = Object.keys(defined);
  for (const { id, components: used = [] } of pages) {
    yield breaking(used.length > 0, `${pageNamed(id)} is empty.`, 'Give it the components that its purpose needs.');
    for (const name of used) {
      const gap = `${pageNamed(id)} uses the component "${name}", which is not defined.`;
      yield check(names.includes(name), gap, suggestion(name, names, 'Define it, with its purpose and tokens.'));
    }
  }
  const placed = new Set(pages.flatMap((page) => page.components ?? []));
  for (const [name, { purpose }] of Object.entries(defined)) {
    yield check(placed.has(name), `The component "${name}" is on no page.`, 'Put it where it belongs, or remove it.');
    yield check(isSaid(purpose), `The component "${name}" has no purpose.`, 'Say what it shows or does.');
  }
}

function layout({ pages }: UxSpec): UxCheck[] {
  return pages.map((page) =>
    check(
      isSaid(page.layout),
      `${pageNamed(page.id)} has no layout.`,
      'Say how it is arranged, also on a narrow screen.',
    ),
  );
}

function* tokens({ tokens: groups = {}, components: defined = {} }: UxSpec): Generator<UxCheck> {
  const names = Object.entries(groups).flatMap(([group, values]) =>
    Object.keys(values).map((key) => `${group}.${key}`),
  );
  for (const group of TOKEN_GROUPS) {
    const exists = names.some((name) => name.startsWith(`${group}.`));
    yield check(exists, `There are no ${group} tokens.`, `Define them under \`tokens.${group}\`.`);
  }
  for (const [component, { tokens: used = [] }] of Object.entries(defined)) {
    yield check(used.length > 0, `The component "${component}" uses no tokens.`, 'Name those that style it.');
    for (const name of used) {
      const gap = `The component "${component}" uses the token "${name}", which is not defined.`;
      yield check(names.includes(name), gap, suggestion(name, names, 'Define it.'));
    }
  }
}

function* data({ pages }: UxSpec): Generator<UxCheck> {
  for (const { id, data: shown, states = {}, signs_in: signsIn } of pages) {
    const page = pageNamed(id);
    yield check(shown !== undefined, `${page} does not say what data it needs.`, 'List it under `data`, or write [].');
    if (!shown?.length) continue;
    for (const state of signsIn ? ['loading', 'error'] : ['loading', 'empty', 'error'])
      yield check(
        isSaid(states[state]),
        `${page} has no ${state} state.`,
        'Say what it shows then, in its exact words.',
      );
  }
}

function* userFlows(spec: UxSpec): Generator<UxCheck> {
  const { pages, flows = {} } = spec;
  const ids = pages.map(({ id }) => id);
  const walked = new Set(Object.values(flows).flat());
  const guarded = pages.find((page) => page.needs_sign_in);
  if (guarded) {
    const gap = `${pageNamed(guarded.id)} needs a sign-in, and no page offers one.`;
    const isOffered = pages.some((page) => page.signs_in && !page.needs_sign_in);
    yield breaking(isOffered, gap, 'Add a page with `signs_in: true` that anyone can reach.');
  }
  if (walked.size === 0) {
    return yield check(
      false,
      'There are no user flows.',
      'Under `flows`, list the pages on the way to each main goal.',
    );
  }
  for (const id of ids)
    yield check(walked.has(id), `${pageNamed(id)} is in no user flow.`, 'Add the flow that needs it.');
  for (const [name, steps] of Object.entries(flows)) {
    for (const [place, to] of steps.entries()) {
      const from = pages.find(({ id }) => id === steps[place - 1]);
      if (!ids.includes(to)) {
        const gap = `The flow "${name}" passes through "${to}", which is not a page.`;
        yield breaking(false, gap, suggestion(to, ids, 'Add that page.'));
      } else if (from && from.id !== to) {
        const gap = `The flow "${name}" goes from "${from.id}" to "${to}", and nothing leads there.`;
        yield breaking(waysFrom(spec, from).includes(to), gap, 'Add that link.');
      }
    }
  }
}

function reachable(spec: UxSpec): Set<string> {
  const reached = new Set(spec.pages.slice(0, 1).map(({ id }) => id));
  for (const id of reached) {
    const page = spec.pages.find((other) => other.id === id);
    for (const to of page ? waysFrom(spec, page) : []) reached.add(to);
  }
  return reached;
}

function waysFrom({ navigation = [] }: UxSpec, { links = [] }: UxPage): string[] {
  return [...links, ...navigation];
}

function check(holds: boolean, gap: string, fix: string): UxCheck {
  return { holds, gap, fix };
}

function breaking(holds: boolean, gap: string, fix: string): UxCheck {
  return { holds, gap, fix, breaks: true };
}

function suggestion(written: string, known: readonly string[], otherwise: string): string {
  const meant = known.includes(written) ? undefined : nearest(written, known);
  return meant === undefined ? otherwise : `Change it to "${meant}".`;
}

function pageNamed(id: string): string {
  return `The page "${id}"`;
}

function isSaid(text: string | undefined): boolean {
  return Boolean(text?.trim());
}

/** A part with a breaking gap scores at most this, however many small checks it passes. */
const MOST_WHEN_BROKEN = 50;

export interface UxScore {
  /** From 0 to 100: the mean of the parts. */
  score: number;
  parts: Record<string, number>;
  /** The breaking gaps come first. */
  gaps: UxCheck[];
}

/** Each part scores the share of its checks that hold. The same spec always gets the same score. */
export function scoreUx(spec: UxSpec): UxScore {
  const checked = Object.entries(UX_RULES).map(([part, rules]) => {
    const checks = [...new Map([...rules(spec)].map((check) => [check.gap, check])).values()];
    const gaps = checks.filter(({ holds }) => !holds);
    const share = Math.floor((100 * (checks.length - gaps.length)) / Math.max(checks.length, 1));
    return { part, gaps, score: gaps.some(({ breaks }) => breaks) ? Math.min(share, MOST_WHEN_BROKEN) : share };
  });
  return {
    score: Math.floor(checked.reduce((sum, { score }) => sum + score, 0) / checked.length),
    parts: Object.fromEntries(checked.map(({ part, score }) => [part, score])),
    gaps: checked.flatMap(({ gaps }) => gaps).sort((a, b) => Number(b.breaks ?? false) - Number(a.breaks ?? false)),
  };
}
