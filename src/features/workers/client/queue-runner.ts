import { basename } from 'node:path';
import { refusal } from '../../../base/problem.ts';
import type { Config } from '../../../core/catalog/catalog.ts';
import { packageFile } from '../../../platform/package-files.ts';
import { type Runner, readAgentEvent } from '../../../runners/runner.ts';
import { writeScratch } from '../../../store/attempt-files.ts';
import { missingPackages } from '../packages.ts';
import { NEEDS_GIT, type QueueAddress } from '../protocol.ts';
import type { CourierJob } from './daemon.ts';
import { daemonAddress } from './start-daemon.ts';

const UNCONFIGURED = `Workers need a Redis server and a git remote, and neither has a default. Name them in .state/config.yaml:
  workers: { redis: "redis://host:6379", remote: origin }`;

/** Workers on other machines. The attempt's process here is a stand-in, and the courier does the talking. */
export function queueRunner(config: Config): Runner {
  const { workers, setup, timeouts } = config;
  return {
    // The worker rewrites that part of the brief for its own runner.
    reportsBy: 'file',
    worksElsewhere: true,
    readLine: readAgentEvent,

    obstacle(inPlace) {
      if (!workers.redis || !workers.remote) return UNCONFIGURED;
      return inPlace ? NEEDS_GIT : missingPackages();
    },

    async program({ mode, work, task, outcomes, files, budget, seconds }) {
      const job: CourierJob = {
        attemptId: basename(files.folder),
        briefFile: files.brief,
        meeting: meetingOf(config),
        settings: { setup: task && setup, timeouts },
        mode,
        work,
        task,
        outcomes,
        budget,
        seconds,
      };
      writeScratch(files.agentJob, JSON.stringify(job));
      return {
        file: process.execPath,
        args: [packageFile('dist', 'stand-in.js'), await daemonAddress(), files.agentJob],
      };
    },
  };
}

export function meetingOf({ workers: { redis, remote, queue } }: Config): QueueAddress {
  if (!redis || !remote) throw refusal(UNCONFIGURED);
  return { redis, remote, queue };
}
