import { setTimeout as delay } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { Connection } from '../connection.ts';
import { BEAT_MS, KEY_PREFIX, PROTOCOL, type QueueAddress, type QueueJob, queueName } from '../protocol.ts';

/** If a server has never answered, its URL is more likely wrong than the server restarting. */
const FIRST_CONTACT_SECONDS = 30;
const NOTICED_AFTER_SECONDS = 2;

/** The sender's connection to the queue. It waits out a restart of Redis. */
export class QueueClient {
  readonly connection: Connection;
  readonly #address: QueueAddress;
  readonly #signal: AbortSignal;
  readonly #notice: (text: string) => void;
  readonly #waitSeconds: number;
  #queue: Queue | undefined;
  #hasAnswered = false;

  constructor(address: QueueAddress, sender: { waitSeconds: number; signal: AbortSignal; notice(text: string): void }) {
    this.connection = new Connection(address.redis);
    this.#address = address;
    this.#signal = sender.signal;
    this.#notice = sender.notice;
    this.#waitSeconds = sender.waitSeconds;
  }

  /** Repeats `use` until it works. Throws a TaskbusError once Redis has been out of reach for too long. */
  async withRetries<T>(use: () => Promise<T>): Promise<T> {
    const { connection } = this;
    await connection.tried;
    const most = Math.min(this.#waitSeconds, this.#hasAnswered ? Number.POSITIVE_INFINITY : FIRST_CONTACT_SECONDS);
    for (let waited = 0; ; waited += BEAT_MS / 1000) {
      try {
        if (connection.isUp) {
          const value = await use();
          this.#hasAnswered = true;
          return value;
        }
      } catch (error) {
        // A BullMQ queue that loses its connection while it starts never recovers, so a new one is made.
        this.#queue = undefined;
        connection.note(error as Error);
      }
      if (connection.isRefused || waited >= most || this.#signal.aborted) throw connection.failure();
      if (waited === NOTICED_AFTER_SECONDS) this.#notice(`Waiting for Redis at ${this.#address.redis}.`);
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

  /** Removes a waiting job. Returns false if a worker has it already. */
  async withdraw(jobId: string, job: QueueJob): Promise<boolean> {
    return (await this.stateOf(jobId, job)) === 'waiting' && (await this.#queueOf(job).remove(jobId)) === 1;
  }

  #queueOf({ kind }: QueueJob): Queue {
    this.#queue ??= new Queue(queueName(this.#address, kind), {
      connection: this.connection.redis,
      prefix: KEY_PREFIX,
      skipVersionCheck: true,
    }).on('error', () => {});
    return this.#queue;
  }
}
