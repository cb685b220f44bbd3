import { setTimeout as delay } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { Connection } from '../connection.ts';
import { BEAT_MS, KEY_PREFIX, PROTOCOL, type QueueAddress, type QueueJob, queueName } from '../protocol.ts';

/** A server that has never answered is more likely misspelt than restarting. */
const FIRST_CONTACT_SECONDS = 30;
const NOTICED_AFTER_SECONDS = 2;

/** The sending side's use of Redis, which waits out a restart. */
export class Post {
  readonly connection: Connection;
  readonly #meeting: QueueAddress;
  readonly #signal: AbortSignal;
  readonly #notice: (text: string) => void;
  readonly #patienceSeconds: number;
  #queue: Queue | undefined;
  #hasAnswered = false;

  constructor(
    meeting: QueueAddress,
    sender: { patienceSeconds: number; signal: AbortSignal; notice(text: string): void },
  ) {
    this.connection = new Connection(meeting.redis);
    this.#meeting = meeting;
    this.#signal = sender.signal;
    this.#notice = sender.notice;
    this.#patienceSeconds = sender.patienceSeconds;
  }

  /** Repeats `use` until it works. Throws a TaskbusError once Redis has been out of reach for too long. */
  async patiently<T>(use: () => Promise<T>): Promise<T> {
    const { connection } = this;
    await connection.tried;
    const most = Math.min(this.#patienceSeconds, this.#hasAnswered ? Number.POSITIVE_INFINITY : FIRST_CONTACT_SECONDS);
    for (let waited = 0; ; waited += BEAT_MS / 1000) {
      try {
        if (connection.isUp) {
          const value = await use();
          this.#hasAnswered = true;
          return value;
        }
      } catch (error) {
        // One that lost its connection as it began never recovers.
        this.#queue = undefined;
        connection.note(error as Error);
      }
      if (connection.isRefused || waited >= most || this.#signal.aborted) throw connection.failure();
      if (waited === NOTICED_AFTER_SECONDS) this.#notice(`Waiting for Redis at ${this.#meeting.redis}.`);
      await delay(BEAT_MS);
    }
  }

  /** `isUrgent` puts it ahead of the jobs that wait. */
  async add(jobId: string, job: QueueJob, isUrgent: boolean): Promise<void> {
    const options = { jobId, lifo: isUrgent, removeOnComplete: true, removeOnFail: true };
    await this.#queueOf(job).add(String(PROTOCOL), job, options);
  }

  async stateOf(jobId: string, job: QueueJob): Promise<'waiting' | 'taken' | 'gone'> {
    const state = await this.#queueOf(job).getJobState(jobId);
    return state === 'active' ? 'taken' : state === 'waiting' ? 'waiting' : 'gone';
  }

  /** False if a worker has it already. */
  async withdraw(jobId: string, job: QueueJob): Promise<boolean> {
    return (await this.stateOf(jobId, job)) === 'waiting' && (await this.#queueOf(job).remove(jobId)) === 1;
  }

  #queueOf({ kind }: QueueJob): Queue {
    this.#queue ??= new Queue(queueName(this.#meeting, kind), {
      connection: this.connection.redis,
      prefix: KEY_PREFIX,
      skipVersionCheck: true,
    }).on('error', () => {});
    return this.#queue;
  }
}
