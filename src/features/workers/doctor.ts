import { type Diagnosis, fine } from '../../base/diagnosis.ts';
import { messageOf, TaskbusError } from '../../base/problem.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { findRepository } from '../../git/repository.ts';
import { howToStartWorker, type QueueAddress } from './protocol.ts';
import { Remote } from './remote.ts';
import { NEEDS_GIT, queueAddressOf } from './requirements.ts';

/** Reads from the Redis server and the git remote that the config names, and writes to neither. */
export function queueFindings(config: Config, root: string): Promise<Diagnosis[]> {
  const address = queueAddressOf(config);
  return Promise.all([redisFinding(address), remoteFinding(address, root)].map((finding) => finding.catch(failed)));
}

async function redisFinding(address: QueueAddress): Promise<Diagnosis> {
  const { hasWorker } = await import('./probe.ts');
  const text = `queue: Redis at ${address.redis} answers`;
  if (await hasWorker(address)) return fine('runner', `${text}, and has a worker.`);
  return { topic: 'runner', state: 'warning', text: `${text}, but has no worker.`, remedy: howToStartWorker(address) };
}

async function remoteFinding(address: QueueAddress, root: string): Promise<Diagnosis> {
  const repository = await findRepository(root);
  if (!repository) return failed(NEEDS_GIT);
  await new Remote(repository, address).list();
  return fine('runner', 'queue: the git remote can be read. A push was not tried.');
}

function failed(error: unknown): Diagnosis {
  const [problem] = error instanceof TaskbusError ? error.problems : [];
  return {
    topic: 'runner',
    state: 'error',
    text: `queue: ${problem?.message ?? messageOf(error)}`,
    remedy: problem?.remedy,
  };
}
