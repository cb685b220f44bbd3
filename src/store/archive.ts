import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { valueOrThrow } from '../base/problem.ts';
import { parseOverview } from '../formats/overview/document.ts';
import type { Task } from '../generated/formats.ts';
import { namesIn, readIfPresent } from '../platform/files.ts';
import type { Layout } from './layout.ts';
import { shownPath } from './run-folder.ts';

/** Each file of `.state/archive/` is an overview of its own, holding the tasks that one `archive` moved there. */
export function readArchive(layout: Layout): Task[] {
  return namesIn(layout.archive)
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .flatMap((name) => {
      const path = join(layout.archive, name);
      const bytes = readIfPresent(path, LIMITS.overviewBytes);
      return bytes
        ? valueOrThrow(parseOverview(bytes, { file: shownPath(layout, path), skipGraph: true })).overview.tasks
        : [];
    });
}
