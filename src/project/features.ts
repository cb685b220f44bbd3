import type { RunContext } from '../attempts/context.ts';
import type { PeriodicJob } from '../coordinator/background-tasks.ts';
import type { Config } from '../core/catalog/catalog.ts';
import { addRunner, type RunnerFactory } from '../runners/runner.ts';
import type { RemoteChecks } from '../workspaces/worktrees/judging.ts';
import type { BuiltInStep } from './steps/step.ts';

/** What a feature can add. Each part is optional, and src/app.ts lists the features. */
export interface Feature {
  /** Loads each step, which a flow runs as `taskbus step <name>`. */
  steps?: Record<string, () => Promise<BuiltInStep>>;
  /** Returns the jobs that this run does besides its tasks. */
  periodicJobs?(run: ActiveRun): Promise<PeriodicJob[]>;
  /** Runners by the name that a config, a mode or a task gives. */
  runners?: Record<string, RunnerFactory>;
  /** Returns a way to run the checks on another machine, if the config asks for one. */
  remoteChecks?(config: Config): RemoteChecks | undefined;
  /** Loads a test for the paths that the feature writes into a project. Such files are not part of the user's product. */
  generatedFiles?(): Promise<(path: string) => boolean>;
}

/** What a periodic job knows about its run. */
export interface ActiveRun {
  context: RunContext;
  signal: AbortSignal;
  watch: boolean;
  /** False when the user named the tasks to run, so a job must add no others. */
  takesNewWork: boolean;
  /** The ids of the tasks that the run has finished so far. */
  finished: ReadonlySet<string>;
}

let installed: readonly Feature[] = [];

/** Each entry point calls this before it opens a project. The list is the same for every project in the process. */
export function useFeatures(list: Record<string, Feature>): void {
  installed = Object.values(list);
  for (const [name, create] of installed.flatMap(({ runners = {} }) => Object.entries(runners)))
    addRunner(name, create);
}

export function features(): readonly Feature[] {
  return installed;
}
