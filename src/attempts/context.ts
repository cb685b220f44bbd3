import type { Catalog } from '../core/catalog/catalog.ts';
import type { RunEvent } from '../core/report/run-event.ts';
import type { Repository } from '../git/repository.ts';
import type { Layout } from '../store/layout.ts';
import type { ResultFiles } from '../store/result-files.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { BudgetMeter } from './budget-meter.ts';

/** What the parts of one run share. */
export interface RunContext {
  layout: Layout;
  catalog: Catalog;
  /** Absent when the run works in place. */
  repository?: Repository;
  /** `inPlace` finishes the work that began in the project's folder, even in a run that uses worktrees. */
  workspaces: Workspaces;
  inPlace: Workspaces;
  results: ResultFiles;
  meter: BudgetMeter;
  emit(event: RunEvent): void;
  notice(text: string): void;
  /** Stops the run over something that no task can fix, such as a bad key. */
  stopForSetup(remedy: string): void;
}

/** As much as a consultation needs, which a command can make with no coordinator. */
export type Consulter = Pick<RunContext, 'layout' | 'catalog' | 'meter' | 'emit' | 'notice' | 'stopForSetup'>;
