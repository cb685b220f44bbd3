import type { Config } from '../../core/catalog.ts';
import { messageOf, TaskbusError } from '../../core/problem.ts';
import { findRepository } from '../../git/repository.ts';
import { howToStartWorker, type Meeting, NEEDS_GIT } from '../../runners/queue/protocol.ts';
import { meetingOf } from '../../runners/queue/queue-runner.ts';
import { Remote } from '../../runners/queue/remote.ts';
import { type Finding, fine } from './finding.ts';

/** Reads from the Redis server and the git remote that the config names, and writes to neither. */
export function queueFindings(config: Config, root: string): Promise<Finding[]> {
  const meeting = meetingOf(config);
  return Promise.all([redisFinding(meeting), remoteFinding(meeting, root)].map((finding) => finding.catch(failed)));
}

async function redisFinding(meeting: Meeting): Promise<Finding> {
  const { hasWorker } = await import('../../runners/queue/probe.ts');
  const text = `queue: Redis at ${meeting.redis} answers`;
  if (await hasWorker(meeting)) return fine('runner', `${text}, and has a worker.`);
  return { topic: 'runner', state: 'warning', text: `${text}, but has no worker.`, remedy: howToStartWorker(meeting) };
}

async function remoteFinding(meeting: Meeting, root: string): Promise<Finding> {
  const repository = await findRepository(root);
  if (!repository) return failed(NEEDS_GIT);
  await new Remote(repository, meeting).list();
  return fine('runner', 'queue: the git remote can be read. A push was not tried.');
}

function failed(error: unknown): Finding {
  const [problem] = error instanceof TaskbusError ? error.problems : [];
  return {
    topic: 'runner',
    state: 'error',
    text: `queue: ${problem?.message ?? messageOf(error)}`,
    remedy: problem?.remedy,
  };
}
