import { join } from 'node:path';
import { discard, namesIn, writerOfTemporary } from '../platform/files.ts';
import { identify } from '../platform/processes.ts';
import type { Layout } from './layout.ts';

/** Removes the temporary files of writers that were killed before their rename, and returns their paths. */
export function sweepStumps({ root, state, results, questions, archive, backups }: Layout): string[] {
  const stumps = [root, state, results, questions, archive, backups].flatMap((folder) =>
    namesIn(folder).flatMap((name) => {
      const writer = writerOfTemporary(name);
      return writer === undefined || identify(writer) ? [] : join(folder, name);
    }),
  );
  for (const stump of stumps) discard(stump);
  return stumps;
}
