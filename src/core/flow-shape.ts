import type { StepDefinition } from '../generated/formats.ts';

export const STEP_KINDS = ['mode', 'run', 'checks', 'ask', 'parallel', 'flow'] as const;
export type StepKind = (typeof STEP_KINDS)[number];

/** A way out of a step. `key` says where the step declares it; only an outcome has a label. */
export interface Edge {
  key: 'outcomes' | 'next' | 'exhausted';
  label?: string;
  to: string;
}

/** One kind in a sound step, and none in a step that only counts visits. */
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
