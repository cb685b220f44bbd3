import { messageOf, refusal } from '../../../base/problem.ts';
import { isObjectId } from '../../../git/head.ts';
import type { Repository } from '../../../git/repository.ts';
import { type JobEnd, newJobId, type QueueJob, type Report } from '../protocol.ts';
import type { Remote } from '../remote.ts';
import { FollowedJob, type Follower, type JobOutcome } from './follow-job.ts';
import { JobRefs } from './job-refs.ts';
import { QueueClient } from './queue-client.ts';

/** A job that kills its workers must not go on to kill them all. */
const MOST_WORKERS = 4;
const MOST_JOBS = 50;

export interface JobRequest extends Follower {
  id: string;
  repository: Repository;
  /** This is called each time the job is enqueued, so that it starts from all the work that has come back. */
  makeJob(): Promise<QueueJob>;
  hear(report: Report): void;
  /** Takes in the work so far, whose objects have been fetched. */
  receive(commit: string): Promise<void>;
}

/**
 * Has a worker do a job, and enqueues it again whenever the worker or the job is lost. `finish` takes its end, and
 * is not called if it was stopped first. Throws a TaskbusError if Redis, the remote or the workers are of no use.
 */
export async function send<T>(request: JobRequest, finish: (end: JobEnd) => T): Promise<T | undefined> {
  const client = new QueueClient(request.address, request);
  const refs = JobRefs.open(request.repository, request.address);
  const setbacks: string[] = [];
  try {
    for (let count = 0; count < MOST_JOBS && !request.signal.aborted; count++) {
      const id = newJobId(request.id);
      const job = await request.makeJob();
      await client.withRetries(async () => {});
      await refs.add(id, job.site.commit);
      const followed = new FollowedJob(client, request, id, job);
      const receiver = new WorkReceiver(request, refs.remote, id);
      try {
        const outcome = await followed.follow(count > 0, (report) => receiver.take(report));
        if (outcome.kind === 'exited' || outcome.kind === 'judged') return finish(outcome);
        if (outcome.worker === undefined || request.signal.aborted) continue;
        if (outcome.kind === 'lost') await receiver.salvage();
        setbacks.push(setbackOf(outcome));
      } finally {
        if (!receiver.isStranded) refs.end(id);
        await followed.dismiss();
      }
      if (setbacks.length >= MOST_WORKERS)
        throw refusal(`The job was taken ${setbacks.length} times and never finished. ${setbacks.at(-1)}`);
      request.notice(`Its job moves on. ${setbacks.at(-1)}`);
    }
    if (!request.signal.aborted)
      throw refusal(`Redis has lost the job ${MOST_JOBS} times.`, 'Set its maxmemory-policy to noeviction.');
  } catch (error) {
    if (!request.signal.aborted) throw error;
  } finally {
    client.connection.close();
    await refs.close();
  }
  return undefined;
}

/** Brings one job's work back as its worker announces it. */
class WorkReceiver {
  /** The worker has finished, and its work is on the remote alone. */
  isStranded = false;
  readonly #request: JobRequest;
  readonly #remote: Remote;
  readonly #jobId: string;
  #announced: string | undefined;
  #received: string | undefined;

  constructor(request: JobRequest, remote: Remote, jobId: string) {
    this.#request = request;
    this.#remote = remote;
    this.#jobId = jobId;
  }

  async take(report: Report): Promise<void> {
    this.#request.hear(report);
    if (isObjectId(report.commit)) this.#announced = report.commit;
    if (report.commit === undefined && !report.end) return;
    await this.#bring().catch((error) => {
      // The next commit holds this one's work too.
      if (!report.end) return;
      this.isStranded = true;
      throw refusal(
        messageOf(error),
        `The work of ${report.worker} is there, at ${this.#remote.refOf(this.#jobId, 'out')}.`,
      );
    });
  }

  /** A worker that was cut off from Redis may have pushed more than it could announce. */
  async salvage(): Promise<void> {
    const refs = await this.#remote.list();
    this.#announced = refs.find(({ jobId, direction }) => jobId === this.#jobId && direction === 'out')?.commit;
    await this.#bring();
  }

  async #bring(): Promise<void> {
    const commit = this.#announced;
    if (commit === undefined || commit === this.#received) return;
    await this.#remote.fetch(this.#jobId, 'out');
    await this.#request.receive(commit);
    this.#received = commit;
  }
}

function setbackOf(outcome: Extract<JobOutcome, { kind: 'left' | 'lost' }>): string {
  return `The worker ${outcome.worker} ${outcome.kind === 'left' ? `gave it up: ${outcome.reason}` : 'fell silent.'}`;
}
