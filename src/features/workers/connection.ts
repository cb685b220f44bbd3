import { Redis } from 'ioredis';
import { refusal, type TaskbusError } from '../../base/problem.ts';
import { addressOf, URL_FORM } from '../../catalog/redis-address.ts';

const RECONNECT_MS = 500;
/** A connection that a sleep or a lost route has cut gives no error by itself. */
const MUTE_MS = 10_000;

/** The options that every client of this server needs. */
export function redisOptions(url: string) {
  const address = addressOf(url);
  if (!address) throw refusal('That is not the URL of a Redis server.', URL_FORM);
  const password = process.env.TASKBUS_REDIS_PASSWORD || undefined;
  return { ...address, password, retryStrategy: () => RECONNECT_MS, disconnectTimeout: 0 };
}

/** A client that keeps reconnecting. Meanwhile its commands fail at once, so that the caller decides what to repeat. */
export class Connection {
  readonly redis: Redis;
  /** Settles when the first try to connect has succeeded or failed. */
  readonly tried: Promise<void>;
  readonly #url: string;
  #lastError = '';

  constructor(url: string) {
    this.#url = url;
    this.redis = new Redis({
      ...redisOptions(url),
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      socketTimeout: MUTE_MS,
    });
    this.redis.on('error', (error) => this.note(error));
    this.tried = new Promise((resolve) => this.redis.once('ready', resolve).once('close', resolve));
  }

  get isUp(): boolean {
    return this.redis.status === 'ready';
  }

  /** The server has turned the login down, which waiting will not fix. */
  get isRefused(): boolean {
    return !this.isUp && /^(NOAUTH|WRONGPASS|NOPERM|DENIED)/.test(this.#lastError);
  }

  note(error: Error & { code?: string }): void {
    this.#lastError = error.message || (error.code ?? '');
  }

  failure(): TaskbusError {
    return this.isRefused
      ? refusal(`Redis at ${this.#url} refused the login.`, 'Set TASKBUS_REDIS_PASSWORD to its password.')
      : refusal(
          `Redis at ${this.#url} cannot be used: ${this.#lastError || 'it closed the connection'}.`,
          'Start it, or fix the URL.',
        );
  }

  close(): void {
    this.redis.disconnect();
  }
}
