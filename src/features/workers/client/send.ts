import { messageOf, refusal } from '../../../base/problem.ts';
import { isObjectId } from '../../../git/head.ts';
import type { Repository } from '../../../git/repository.ts';
import { type JobEnd, newJobId, type QueueJob, type Report } from '../protocol.ts';
import { Remote } from '../remote.ts';
import { type Fate, FollowedJob, type Follower } from './follow-job.ts';
import { Post } from './post.ts';

/** A job that kills its workers must not go on to kill them all. */
const MOST_WORKERS = 4;
const MOST_JOBS = 50;

export interface Errand extends Follower {
  id: string;
  repository: Repository;
  /** Called for each enqueueing, so that a job starts from all the work that has come back. */
  makeJob(): Promise<QueueJob>;
  hear(report: Report): void;
  /** Takes in the work so far, whose objects have been fetched. */
  receive(commit: string): Promise<void>;
}

/**
 * Has a worker do an errand, and enqueues it again whenever the worker or the job is lost. `finish` takes its end, and
 * is not called if it was stopped first. Throws a TaskbusError if Redis, the remote or the workers are of no use.
 */
export async function send<T>(errand: Errand, finish: (end: JobEnd) => T): Promise<T | undefined> {
  const post = new Post(errand.meeting, errand);
  const remote = new Remote(errand.repository, errand.meeting);
  const setbacks: string[] = [];
  try {
    for (let count = 0; count < MOST_JOBS && !errand.signal.aborted; count++) {
      const id = newJobId(errand.id);
      const job = await errand.makeJob();
      await post.patiently(async () => {});
      await remote.push(id, 'in', job.site.commit);
      const followed = new FollowedJob(post, errand, id, job);
      const delivery = new Delivery(errand, remote, id);
      try {
        const fate = await followed.follow(count > 0, (report) => delivery.take(report));
        if (fate.kind === 'exited' || fate.kind === 'judged') return finish(fate);
        if (fate.worker === undefined || errand.signal.aborted) continue;
        if (fate.kind === 'lost') await delivery.salvage();
        setbacks.push(setbackOf(fate));
      } finally {
        await Promise.all([followed.dismiss(), delivery.isStranded || remote.drop(id)]);
      }
      if (setbacks.length >= MOST_WORKERS)
        throw refusal(`The job was taken ${setbacks.length} times and never finished. ${setbacks.at(-1)}`);
      errand.notice(`Its job moves on. ${setbacks.at(-1)}`);
    }
    if (!errand.signal.aborted)
      throw refusal(`Redis has lost the job ${MOST_JOBS} times.`, 'Set its maxmemory-policy to noeviction.');
  } catch (error) {
    if (!errand.signal.aborted) throw error;
  } finally {
    post.connection.close();
  }
  return undefined;
}

/** Brings one job's work back as its worker announces it. */
class Delivery {
  /** The worker has finished, and its work is on the remote alone. */
  isStranded = false;
  readonly #errand: Errand;
  readonly #remote: Remote;
  readonly #jobId: string;
  #announced: string | undefined;
  #received: string | undefined;

  constructor(errand: Errand, remote: Remote, jobId: string) {
    this.#errand = errand;
    this.#remote = remote;
    this.#jobId = jobId;
  }

  async take(report: Report): Promise<void> {
    this.#errand.hear(report);
    if (isObjectId(report.commit)) this.#announced = report.commit;
    if (report.commit === undefined && !report.end) return;
    await this.#bring().catch((error) => {
      // The next one holds this one's work too.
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
    this.#announced = refs.find(({ jobId, way }) => jobId === this.#jobId && way === 'out')?.commit;
    await this.#bring();
  }

  async #bring(): Promise<void> {
    const commit = this.#announced;
    if (commit === undefined || commit === this.#received) return;
    await this.#remote.fetch(this.#jobId, 'out');
    await this.#errand.receive(commit);
    this.#received = commit;
  }
}

function setbackOf(fate: Extract<Fate, { kind: 'left' | 'lost' }>): string {
  return `The worker ${fate.worker} ${fate.kind === 'left' ? `gave it up: ${fate.reason}` : 'fell silent.'}`;
}
