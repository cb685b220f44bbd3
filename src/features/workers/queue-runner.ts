import type { Config } from '../../core/catalog/catalog.ts';
import { type Runner, readAgentEvent } from '../../runners/runner.ts';
import type { RemoteChecks } from '../../workspaces/worktrees/judging.ts';
import { missingPackages, NEEDS_GIT, UNCONFIGURED } from './requirements.ts';

/** Sends attempts to workers on other machines. Every command loads this file, so it imports the rest on demand. */
export function queueRunner(config: Config): Runner {
  const { workers } = config;
  return {
    // The worker rewrites that part of the brief for its own runner.
    reportsBy: 'file',
    worksElsewhere: true,
    readLine: readAgentEvent,

    obstacle(inPlace) {
      if (!workers.redis || !workers.remote) return UNCONFIGURED;
      return inPlace ? NEEDS_GIT : missingPackages();
    },

    program: async (assignment) => (await import('./client/start-daemon.ts')).proxyProgram(assignment),
    diagnose: async (root) => (await import('./doctor.ts')).queueFindings(config, root),
  };
}

export function workerChecks({ workers }: Config): RemoteChecks | undefined {
  if (!workers.checks) return undefined;
  return {
    obstacle: missingPackages,
    judge: async (context, subject) => (await import('./client/send-checks.ts')).judgeOnWorker(context, subject),
  };
}
