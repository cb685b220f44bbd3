import type { State } from '../core/state.ts';

/** Something that a run does besides its tasks: by the clock, or when nothing else can move. */
export interface Routine {
  /** When it is next due. A run that has nothing else to do waits for that only under `--watch`. */
  dueAt?(): number | undefined;
  /** Asked each time that nothing else can move. */
  isDueAtRest?(state: State): boolean;
  /** Returns the ids of the tasks that it added, which the run then takes on. Must leave itself no longer due. */
  run(state: State): Promise<readonly string[]>;
}
