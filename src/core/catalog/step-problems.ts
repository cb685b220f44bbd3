import { didYouMean, type ValuePath, type ValueProblem } from '../../base/problem.ts';
import type { StepDefinition } from '../../generated/formats.ts';
import { type Catalog, findMode } from './catalog.ts';
import { END, edgesOf, FAIL, kindsOf, OWN_MODE, STEP_KINDS, type StepKind } from './flow.ts';

type Known = Pick<Catalog, 'modes' | 'flows'>;

const BUILT_IN = [END, FAIL];

const ARTIFACT = /^\.state\/(specs|design|docs|reports)\/[^\\]*[^\\/]$/;

/** The keys that only some kinds of step take. */
const TAKEN_BY = {
  outcomes: STEP_KINDS,
  prompt: ['mode', 'parallel'],
  tier: ['mode', 'parallel'],
  read_only: ['mode', 'parallel', 'run'],
  changes_code: ['run'],
  artifact: ['mode'],
  show_edits: ['mode'],
  overlap: ['checks'],
  must_plan: ['mode'],
  min_subtasks: ['mode'],
  leaf_minutes: ['mode'],
} satisfies { [Key in keyof StepDefinition]: readonly StepKind[] };

/** The kinds whose outcomes are fixed. */
const LABELS: { [Kind in StepKind]?: string[] } = {
  checks: ['pass', 'fail', 'flaky', 'timeout', 'skipped'],
  flow: ['end', 'fail'],
};

/** What is wrong with one step taken alone. Paths start inside the step. */
export function stepProblems(
  name: string,
  step: StepDefinition,
  steps: ReadonlyMap<string, StepDefinition>,
  catalog: Known,
): ValueProblem[] {
  const problems = [
    ...nameProblems(name),
    ...kindProblems(step),
    ...modeProblems(step, catalog),
    ...targetProblems(step, steps, catalog),
    ...artifactProblems(step),
  ];
  return problems.map((problem) => ({ ...problem, message: `Step "${name}" ${problem.message}.` }));
}

function* nameProblems(name: string): Generator<ValueProblem> {
  const remedy = 'Give it another name.';
  if (BUILT_IN.includes(name)) yield { path: [], message: 'has the name of a built-in step', remedy };
  if (name.trim() === '') yield { path: [], message: 'has an empty name', remedy };
  if (name.includes('/')) yield { path: [], message: 'has a "/" in its name, which marks an inner flow', remedy };
  if (/^\d+$/.test(name)) yield { path: [], message: 'is named by a number, which loses its place in order', remedy };
}

function* kindProblems(step: StepDefinition): Generator<ValueProblem> {
  const [kind, second] = kindsOf(step);
  if (second !== undefined) {
    yield { path: [second], message: `has both ${kind} and ${second}`, remedy: 'Make it two steps.' };
    return;
  }
  yield* idleKeys(step, kind);
  const labels = Object.keys(step.outcomes ?? {});
  if (step.next === undefined && kind === undefined) {
    yield { path: [], message: 'does nothing', remedy: `Give it next, or one of ${STEP_KINDS.join(', ')}.` };
  }
  if (step.next === undefined && labels.length === 0 && (kind === 'ask' || kind === 'parallel')) {
    yield { path: [kind], message: 'does not say where to go afterwards', remedy: 'Give it outcomes or next.' };
  }
  const possible = kind && LABELS[kind];
  if (!possible) return;
  for (const label of labels.filter((label) => !possible.includes(label))) {
    yield {
      path: ['outcomes', label],
      message: `lists the outcome "${label}", which a ${kind} step never gives`,
      remedy: didYouMean(label, possible) ?? `Its outcomes are ${possible.join(', ')}.`,
    };
  }
}

function* idleKeys(step: StepDefinition, kind: StepKind | undefined): Generator<ValueProblem> {
  for (const [key, kinds] of Object.entries<readonly StepKind[]>(TAKEN_BY)) {
    if (step[key as keyof typeof TAKEN_BY] === undefined || (kind && kinds.includes(kind))) continue;
    yield {
      path: [key],
      message: `has ${key}, which means nothing in ${kind ? `a step with ${kind}` : 'a step that only counts visits'}`,
      remedy: `Remove it. It belongs with ${kinds.join(', ')}.`,
    };
  }
  if (step.exhausted !== undefined && step.max_visits === undefined) {
    yield { path: ['exhausted'], message: 'has exhausted but no max_visits', remedy: 'Add max_visits.' };
  }
  if (step.read_only && step.changes_code) {
    yield {
      path: ['changes_code'],
      message: 'is read_only, so it cannot change code',
      remedy: 'Remove one of the two.',
    };
  }
  if (step.overlap && step.checks !== undefined && step.checks !== 'all') {
    yield {
      path: ['overlap'],
      message: 'has overlap on a single check',
      remedy: 'Remove it, or use `checks: all`, which the landing runs too.',
    };
  }
  if (kind === 'parallel' && step.read_only === false) {
    yield { path: ['read_only'], message: 'runs modes in parallel, so none of them can write', remedy: 'Remove it.' };
  }
}

function* modeProblems(step: StepDefinition, catalog: Known): Generator<ValueProblem> {
  const named = (step.parallel ?? []).map((name, index): [ValuePath, string] => [['parallel', index], name]);
  if (step.mode !== undefined) named.push([['mode'], step.mode]);
  const seen = new Set<string>();
  for (const [path, name] of named) {
    const slug = name === OWN_MODE ? name : findMode(catalog, name)?.slug;
    if (slug === undefined) {
      const names = [...catalog.modes.values()].flatMap((mode) => [mode.slug, ...(mode.aliases ?? [])]);
      const remedy = didYouMean(name, [...names, OWN_MODE]) ?? `The modes are ${[...catalog.modes.keys()].join(', ')}.`;
      yield { path, message: `names the mode "${name}", which does not exist`, remedy };
    } else if (seen.has(slug) && path[0] === 'parallel') {
      yield { path, message: `lists the mode ${slug} twice`, remedy: 'List each mode once.' };
    } else seen.add(slug);
  }
}

function* targetProblems(
  step: StepDefinition,
  steps: ReadonlyMap<string, unknown>,
  { flows }: Known,
): Generator<ValueProblem> {
  if (step.flow !== undefined && !flows.has(step.flow)) {
    yield {
      path: ['flow'],
      message: `names the flow "${step.flow}", which does not exist`,
      remedy: didYouMean(step.flow, flows.keys()) ?? `The flows are ${[...flows.keys()].join(', ')}.`,
    };
  }
  for (const { key, label, to } of edgesOf(step)) {
    if (steps.has(to) || BUILT_IN.includes(to)) continue;
    yield {
      path: label === undefined ? [key] : [key, label],
      message: `leads to "${to}", which is not a step of this flow`,
      remedy: didYouMean(to, [...steps.keys(), ...BUILT_IN]) ?? 'Name one of its steps, or end, or fail.',
    };
  }
}

function* artifactProblems({ artifact }: StepDefinition): Generator<ValueProblem> {
  if (artifact === undefined || (ARTIFACT.test(artifact) && !artifact.split('/').includes('..'))) return;
  yield {
    path: ['artifact'],
    message: `keeps its artifact in "${artifact}", which is not a file in one of the artifact folders`,
    remedy: 'Name a file under .state/specs, .state/design, .state/docs or .state/reports.',
  };
}
