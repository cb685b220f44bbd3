import type { Delegation, FlowDefinition, StepDefinition } from '../../generated/formats.ts';
import { type Catalog, findMode } from './catalog.ts';

export const END = 'end';
export const FAIL = 'fail';
export const OWN_MODE = '$suggested_mode';
export const LAST_QUESTIONS = '$questions';

/** A step whose targets are names in one flat table: `inner` within the step `outer` is `outer/inner`. */
export interface Step extends Omit<StepDefinition, 'outcomes' | 'exhausted'> {
  name: string;
  outcomes: ReadonlyMap<string, string>;
  exhausted: string;
  /** Where `end` and `fail` lead from here. */
  exits: Exits;
  /** The step is written in the plan, so a model may have written it. */
  inline: boolean;
  /** The `subtasks` setting of the step's flow, or else of a flow that calls it. A caller's `false` always wins. */
  subtasks?: boolean;
}

export interface Flow {
  start: string;
  steps: ReadonlyMap<string, Step>;
}

interface Exits {
  end: string;
  fail: string;
}

/** Flattens a valid flow and those that it calls, so that a task's place in it is one name. */
export function compileFlow(definition: FlowDefinition, flows: Catalog['flows'], inline: boolean): Flow {
  const steps = new Map<string, Step>();

  function add(flow: FlowDefinition, prefix: string, exits: Exits, callers?: boolean): string {
    const subtasks = callers === false ? false : (flow.subtasks ?? callers);
    const resolve = (target: string): string => (target === END || target === FAIL ? exits[target] : prefix + target);
    for (const [key, written] of Object.entries(flow.steps)) {
      const step: Step = {
        ...written,
        name: prefix + key,
        next: written.next === undefined ? undefined : resolve(written.next),
        outcomes: new Map(Object.entries(written.outcomes ?? {}).map(([label, to]) => [label, resolve(to)])),
        exhausted: resolve(written.exhausted ?? FAIL),
        exits,
        inline: inline && prefix === '',
        subtasks,
      };
      const called = written.flow === undefined ? undefined : flows.get(written.flow);
      if (called)
        step.next = add(called, `${step.name}/`, { end: targetOf(step, END), fail: failureTarget(step) }, subtasks);
      steps.set(step.name, step);
    }
    return resolve(Object.keys(flow.steps)[0] ?? END);
  }

  return { start: add(definition, '', { end: END, fail: FAIL }), steps };
}

/** Release 0.1.0 ran `taskbus step` as a command that changes no code, and flows written then do not say so. */
export function changesCode({ changes_code, read_only, run = '' }: Step): boolean {
  return changes_code ?? !(read_only ?? /^taskbus step [\w -]+$/.test(run));
}

/** Where a step that went well leads. */
export function targetOf(step: Step, outcome: string | undefined): string {
  return (outcome === undefined ? undefined : step.outcomes.get(outcome)) ?? step.next ?? step.exits.end;
}

/** Whether some step after this one could still turn the work back. */
export function isJudgedLater({ steps }: Flow, from: Step): boolean {
  const reached = new Set([from]);
  for (const step of reached) {
    if (step !== from && (step.outcomes.size > 0 || (step.ask ?? step.run ?? step.checks))) return true;
    for (const name of [targetOf(step, undefined), step.exhausted, ...step.outcomes.values()]) {
      const next = steps.get(name);
      if (next) reached.add(next);
    }
  }
  return false;
}

export function failureTarget(step: Step): string {
  return step.outcomes.get(FAIL) ?? step.exits.fail;
}

/** The step's own spelling of a declared label. Only case and spacing are forgiven: never a part of a label. */
export function matchOutcome(step: Step, declared: string | undefined): string | undefined {
  if (declared === undefined) return undefined;
  return [...step.outcomes.keys()].find((label) => labelKey(label) === labelKey(declared));
}

export function labelKey(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

/** False for a step that only counts visits, or leads into another flow. */
export function hasWork(step: Step): boolean {
  return (step.mode ?? step.run ?? step.checks ?? step.ask ?? step.parallel) !== undefined;
}

export const STEP_KINDS = ['mode', 'run', 'checks', 'ask', 'parallel', 'flow'] as const;
export type StepKind = (typeof STEP_KINDS)[number];

/** A way out of a step. `key` says where the step declares it; only an outcome has a label. */
export interface Edge {
  key: 'outcomes' | 'next' | 'exhausted';
  label?: string;
  to: string;
}

/** A valid step has one kind, or none if it only counts visits. */
export function kindsOf(step: StepDefinition): StepKind[] {
  return STEP_KINDS.filter((kind) => step[kind] !== undefined);
}

/** The ways out that a step declares. The built-in ones lead only to `end` and `fail`. */
export function edgesOf(step: StepDefinition): Edge[] {
  const edges = Object.entries(step.outcomes ?? {}).map(([label, to]): Edge => ({ key: 'outcomes', label, to }));
  if (step.next !== undefined) edges.push({ key: 'next', to: step.next });
  if (step.exhausted !== undefined) edges.push({ key: 'exhausted', to: step.exhausted });
  return edges;
}

/** The slugs of the modes that a task's own steps can call on, in the order of its flow. Detours are left out. */
export function modesUsed(catalog: Catalog, { flow, suggested_mode: own }: Delegation = {}): string[] {
  const seen = new Set<FlowDefinition>();
  const namedIn = (source: string | FlowDefinition): string[] => {
    const definition = typeof source === 'string' ? catalog.flows.get(source) : source;
    if (!definition || seen.has(definition)) return [];
    seen.add(definition);
    return Object.values(definition.steps).flatMap(
      (step) => step.mode ?? step.parallel ?? (step.flow === undefined ? [] : namedIn(step.flow)),
    );
  };
  return (flow === undefined ? [OWN_MODE] : namedIn(flow)).flatMap(
    (name) => findMode(catalog, name === OWN_MODE ? (own ?? catalog.config.default_mode) : name)?.slug ?? [],
  );
}
