import { join } from 'node:path';
import type { RunContext } from '../../attempts/context.ts';
import type { PeriodicJob } from '../../coordinator/background-tasks.ts';
import type { Question } from '../../generated/formats.ts';
import { stampOf } from '../../platform/files.ts';
import type { ActiveRun } from '../../project/features.ts';
import { propose } from '../../questions/proposals.ts';
import { clearedTasks, impact, openImpactQuestions, revivalProposal, specsOf } from './impact.ts';

const LOOK_MS = 2000;

export function impactJobs({ context, watch, finished }: ActiveRun): PeriodicJob[] {
  return [watch ? watchForEdits(context) : reviewAtTheEnd(context, finished)];
}

/** Asks about edits that work rests on, as they are saved. */
function watchForEdits({ layout, emit }: RunContext): PeriodicJob {
  let paths = [layout.overview];
  let [seen, lookedAt] = ['', 0];
  const stamps = (): string => paths.map(stampOf).join();
  return {
    dueAt() {
      if (Date.now() >= lookedAt + LOOK_MS && stamps() === seen) lookedAt = Date.now();
      return lookedAt + LOOK_MS;
    },
    // This must run before the state is committed, since some edits show only against the last commit.
    isDueAtRest: () => stamps() !== seen,
    async run({ graph }) {
      const specs = new Set([...graph.tasks.values()].flatMap((task) => Object.keys(specsOf(layout, task))));
      paths = [layout.overview, ...[...specs].map((path) => join(layout.root, path))];
      seen = stamps();
      await impact(layout, { onAsked: (question) => emit({ type: 'question_asked', question }) });
      lookedAt = Date.now();
      return [];
    },
  };
}

/** At the end of a run, this offers the cancelled tasks that could now run, and updates the open proposals. */
function reviewAtTheEnd({ layout, emit }: RunContext, finished: ReadonlySet<string>): PeriodicJob {
  let reviewed = 0;
  const onAsked = (question: Question): void => emit({ type: 'question_asked', question });
  return {
    isDueAtRest: () => finished.size > reviewed,
    async run({ graph, archived }) {
      reviewed = finished.size;
      if (openImpactQuestions(layout).length > 0) await impact(layout, { onAsked });
      for (const task of clearedTasks(graph.tasks, archived)) {
        const { question, isNew } = propose(layout, revivalProposal(task));
        if (isNew) onAsked(question);
      }
      return [];
    },
  };
}
