import { queueRunner, workerChecks } from './features/workers/queue-runner.ts';
import type { Feature } from './project/features.ts';

/**
 * What the features add to taskbus. Every command loads this list, so a feature's code is imported only when it is
 * used. A feature that only adds commands, such as setup, needs no entry.
 */
export const FEATURES: Record<string, Feature> = {
  audit: {
    steps: {
      'audit-facts': async () => (await import('./features/audit/steps.ts')).gather,
      'audit-sort': async () => (await import('./features/audit/steps.ts')).sort,
    },
  },
  tidy: {
    steps: {
      'tidy-find': async () => (await import('./features/tidy/steps.ts')).find,
      'tidy-note': async () => (await import('./features/tidy/steps.ts')).fileNote,
    },
  },
  retro: {
    steps: {
      'retro-look': async () => (await import('./features/retro/steps.ts')).look,
      'retro-propose': async () => (await import('./features/retro/steps.ts')).propose,
    },
  },
  lifecycle: {
    steps: {
      gate: async () => (await import('./features/lifecycle/gates.ts')).gate,
      deploy: async () => (await import('./features/lifecycle/deploy.ts')).deploy,
    },
  },
  'design-qa': {
    steps: {
      design: async () => (await import('./features/design-qa/design.ts')).design,
      screenshots: async () => (await import('./features/design-qa/screenshots.ts')).screenshots,
    },
  },
  impact: {
    periodicJobs: async (run) => (await import('./features/impact/periodic-jobs.ts')).impactJobs(run),
  },
  github: {
    periodicJobs: async (run) =>
      run.watch && run.takesNewWork && run.context.catalog.config.github
        ? [(await import('./features/github/periodic-job.ts')).watchGitHub(run)]
        : [],
  },
  exchange: {
    generatedFiles: async () => (await import('./features/exchange/ide-tools.ts')).isIdeFile,
  },
  workers: {
    runners: { queue: queueRunner },
    remoteChecks: workerChecks,
  },
};
