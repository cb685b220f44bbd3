import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, refusal } from '../../base/problem.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import type { QueueAddress } from './protocol.ts';

/** Another job's git may hold the remote's lock for a moment. */
const RETRY_WAITS_MS = [200, 1000, 3000];
const LONGEST_TRANSFER_MS = 15 * 60_000;
const JUST_NOW_MS = 5000;
const PUSH = ['push', '--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-prune', '--no-write-fetch-head', '--no-recurse-submodules'];

/** `in` holds the code that a job starts from, and `out` holds the worker's edits on top of it. */
type Direction = 'in' | 'out';

/** One queue's code travels through these refs. They are not branches, so no clone or CI sees them. */
export class Remote {
  readonly #top: string;
  readonly #name: string;
  readonly #folder: string;
  #answeredAt = Number.NEGATIVE_INFINITY;

  constructor({ top }: Repository, { remote, queue }: QueueAddress) {
    this.#top = top;
    this.#name = remote;
    this.#folder = `refs/taskbus-jobs/${queue}/`;
  }

  refOf(jobId: string, direction: Direction): string {
    return `${this.#folder}${jobId}-${direction}`;
  }

  async push(jobIds: readonly string[], direction: Direction, commit: string): Promise<void> {
    await this.#transfer(
      PUSH,
      jobIds.map((jobId) => `+${commit}:${this.refOf(jobId, direction)}`),
    );
  }

  hasJustAnswered(): boolean {
    return performance.now() - this.#answeredAt < JUST_NOW_MS;
  }

  /** Fetches the objects without making a local ref. A worker's objects are checked, so that no path escapes the tree. */
  async fetch(jobId: string, direction: Direction): Promise<void> {
    const checked = direction === 'out' ? ['-c', 'fetch.fsckObjects=true'] : [];
    await this.#transfer([...checked, ...FETCH, '--refmap='], [this.refOf(jobId, direction)]);
  }

  /** The commit of each job's refs. */
  async list(): Promise<{ jobId: string; direction: Direction; commit: string }[]> {
    const listing = await this.#transfer(['ls-remote'], [`${this.#folder}*`]);
    return [...listing.matchAll(/^(\w+)\t.*\/([\w-]+)-(in|out)$/gm)].map(([, commit = '', jobId = '', direction]) => ({
      jobId,
      direction: direction as Direction,
      commit,
    }));
  }

  /** Never throws, since a worker later removes any ref that is left. */
  async drop(...jobIds: string[]): Promise<void> {
    const deletions = jobIds.flatMap((jobId) => [`:${this.refOf(jobId, 'in')}`, `:${this.refOf(jobId, 'out')}`]);
    if (deletions.length > 0) await this.#transfer(PUSH, deletions).catch(() => {});
  }

  async #transfer(command: readonly string[], refs: readonly string[]): Promise<string> {
    for (let tries = 0; ; tries++) {
      const wait = RETRY_WAITS_MS[tries];
      const signal = AbortSignal.timeout(LONGEST_TRANSFER_MS);
      try {
        const answer = await git(this.#top, [...command, '--', this.#name, ...refs], { signal });
        this.#answeredAt = performance.now();
        return answer;
      } catch (error) {
        if (wait === undefined || signal.aborted || /does not appear to be a git repo/.test(messageOf(error)))
          throw this.#failure(signal.aborted ? 'git gave no answer' : messageOf(error));
        await delay(wait);
      }
    }
  }

  #failure(cause: string): Error {
    return refusal(
      `The git remote ${this.#name} cannot be used: ${cause.split('\n').slice(0, 2).join(' ')}`.replace(
        /(?<=:\/\/)[^\s/]*@/g,
        '',
      ),
      'It must let this machine fetch and push with no prompt.',
    );
  }
}
