import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { ResolvedPath } from './access.ts';

/** The rules of one .gitignore, which apply to paths below `folder`. */
interface Rules {
  folder: string;
  matcher: Ignore;
}

/** Skipped even where no .gitignore says so. */
const NEVER_WALKED = /(^|\/)(\.git|node_modules|__pycache__|\.venv|\.state\/run)$/;

/**
 * Yields the files at or below `start`, shallowest first, without following links. It skips ignored files, unless
 * `start` is itself inside an ignored folder.
 */
export function* walk(workspace: string, start: ResolvedPath): Iterable<string> {
  const found = statSync(start.file, { throwIfNoEntry: false });
  if (!found) throw new Error(`${start.path} does not exist.`);
  if (!found.isDirectory()) return yield start.path;
  const names = start.path === '' ? [] : start.path.split('/');
  const above = names.flatMap((_, depth) => rulesIn(workspace, names.slice(0, depth).join('/')));
  const queue = [{ folder: start.path, inherited: isIgnored(`${start.path}/`, above) ? [] : above }];
  for (const { folder, inherited } of queue) {
    const rules = [...inherited, ...rulesIn(workspace, folder)];
    for (const entry of entriesOf(join(workspace, folder))) {
      const path = posix.join(folder, entry.name);
      if (NEVER_WALKED.test(path) || isIgnored(entry.isDirectory() ? `${path}/` : path, rules)) continue;
      if (entry.isDirectory()) queue.push({ folder: path, inherited: rules });
      else yield path;
    }
  }
}

/** The deepest .gitignore that matches the path decides. */
function isIgnored(path: string, rules: Rules[]): boolean {
  const verdicts = rules.map(({ folder, matcher }) => matcher.test(folder ? path.slice(folder.length + 1) : path));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

function rulesIn(workspace: string, folder: string): Rules[] {
  try {
    const text = readFileSync(join(workspace, folder, '.gitignore'), 'utf8');
    return [{ folder, matcher: ignore({ allowRelativePaths: true, ignorecase: false }).add(text) }];
  } catch {
    return [];
  }
}

/** Skips a folder that cannot be read. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
