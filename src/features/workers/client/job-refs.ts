import { batched } from '../../../base/serial-queue.ts';
import type { Repository } from '../../../git/repository.ts';
import type { QueueAddress } from '../protocol.ts';
import { Remote } from '../remote.ts';

/** The refs of this many ended jobs are deleted at once, even while others run. */
const MOST_ENDED = 20;

const byQueue = new Map<string, JobRefs>();

/** The refs of the jobs that this process sends. Each push opens a connection, so jobs share one where they can. */
export class JobRefs {
  readonly remote: Remote;
  readonly #pushes = new Map<string, (jobId: string) => Promise<void>>();
  readonly #ended: string[] = [];
  #senders = 0;

  private constructor(remote: Remote) {
    this.remote = remote;
  }

  /** Must be followed by `close`. */
  static open(repository: Repository, address: QueueAddress): JobRefs {
    const key = JSON.stringify([repository.top, address.remote, address.queue]);
    const refs = byQueue.get(key) ?? new JobRefs(new Remote(repository, address));
    byQueue.set(key, refs);
    refs.#senders++;
    return refs;
  }

  /** Only jobs that start from the same commit share a push, so that one which the remote refuses fails no other. */
  add(jobId: string, commit: string): Promise<void> {
    const push = this.#pushes.get(commit) ?? batched((jobIds: string[]) => this.remote.push(jobIds, 'in', commit));
    this.#pushes.set(commit, push);
    return push(jobId);
  }

  end(jobId: string): void {
    this.#ended.push(jobId);
  }

  /** The last sender deletes the refs of every ended job. */
  async close(): Promise<void> {
    if (--this.#senders > 0 && this.#ended.length < MOST_ENDED) return;
    this.#pushes.clear();
    await this.remote.drop(...this.#ended.splice(0));
  }
}
