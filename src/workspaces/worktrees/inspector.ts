import type { FileChange } from '../../checks/access.ts';
import { findSecrets, type Secret } from '../../checks/secrets.ts';
import { readChanges } from '../../git/changes.ts';
import type { Repository } from '../../git/repository.ts';
import { CONFLICT_MARKER, type Patch } from '../../git/trees.ts';

/** What the diff of a change shows. Paths are relative to the project. */
export interface Inspection {
  changes: FileChange[];
  secrets: Secret[];
  /** Files that still hold the markers of a conflict. */
  marked: string[];
}

const CACHE_SIZE = 16;

/** Reads a change when its attempt ends, and caches it for the landing. */
export class Inspector {
  readonly #repository: Repository;
  readonly #recent = new Map<string, Inspection>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async inspect({ base, tree }: Patch): Promise<Inspection> {
    const known = this.#recent.get(base + tree);
    if (known) return known;
    const changes = await readChanges(this.#repository, base, tree);
    const marked = changes.filter(({ addedLines }) => addedLines.some((line) => CONFLICT_MARKER.test(line)));
    const inspection = { changes, secrets: await findSecrets(changes), marked: marked.map(({ path }) => path) };
    this.#recent.set(base + tree, inspection);
    for (const key of [...this.#recent.keys()].slice(0, -CACHE_SIZE)) this.#recent.delete(key);
    return inspection;
  }
}
