import { join } from 'node:path';
import { messageOf, type Problem, TaskbusError } from '../base/problem.ts';
import { namesIn, stampOf } from '../platform/files.ts';

/**
 * A value derived from files. It is recomputed when they change, and keeps its last good state while they are broken.
 */
export class FileCache<T> {
  value: T;
  problems: Problem[] = [];
  readonly #stamp: () => string;
  readonly #read: () => T;
  #seen: string | undefined;

  constructor(initial: T, stamp: () => string, read: () => T) {
    this.value = initial;
    this.#stamp = stamp;
    this.#read = read;
  }

  refresh(): T {
    let stamp: string | undefined;
    try {
      stamp = this.#stamp();
      if (stamp === this.#seen) return this.value;
      this.value = this.#read();
      this.problems = [];
    } catch (error) {
      this.problems = problemsOfError(error);
    }
    this.#seen = stamp;
    return this.value;
  }
}

/** Changes whenever a file in one of the folders does. */
export function stampsIn(...folders: string[]): string {
  return folders.flatMap((folder) => namesIn(folder).map((name) => name + stampOf(join(folder, name)))).join();
}

export function problemsOfError(error: unknown): Problem[] {
  return error instanceof TaskbusError
    ? error.problems
    : [{ severity: 'error', message: `Internal error: ${messageOf(error)}` }];
}
