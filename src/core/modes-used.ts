import type { Delegation, FlowDefinition } from '../generated/formats.ts';
import { type Catalog, findMode } from './catalog.ts';
import { OWN_MODE } from './flow.ts';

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
