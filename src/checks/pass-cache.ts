import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Remembers which commands passed on which code, as one empty file each, which no crash can leave half written. */
export class PassCache {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  has(key: string | undefined): boolean {
    return key !== undefined && existsSync(this.#fileOf(key));
  }

  add(key: string | undefined): void {
    if (key === undefined) return;
    try {
      mkdirSync(this.#folder, { recursive: true });
      writeFileSync(this.#fileOf(key), '');
    } catch {
      // A pass that is forgotten costs one more run.
    }
  }

  #fileOf(key: string): string {
    return join(this.#folder, createHash('sha256').update(key).digest('hex'));
  }
}
