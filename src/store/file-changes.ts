import { createHash } from 'node:crypto';
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { refusal } from '../base/problem.ts';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';
import type { FileChange } from '../generated/formats.ts';
import { readIfPresent, writeDurably } from '../platform/files.ts';
import type { Layout } from './layout.ts';
import { backUp } from './run-folder.ts';

/** Describes a change that writes `content` or deletes the file. It applies only while the file is unchanged. */
export function fileChange(layout: Layout, path: string, content: string | undefined): FileChange {
  const was = fingerprint(readIfPresent(resolve(layout.root, path)));
  return { path, ...(content !== undefined && { content }), ...(was !== undefined && { was }) };
}

/** Throws a TaskbusError if a file is not the project's, or is no longer as it was when the change was proposed. */
export function checkFileChanges(layout: Layout, changes: readonly FileChange[]): void {
  for (const { path, content, was } of changes) {
    const now = fingerprint(readIfPresent(placeOf(layout, path)));
    if (now !== was && now !== fingerprint(content))
      throw refusal(
        `${path} has changed since this was proposed.`,
        'Nothing was changed. Choose another option, or make the change by hand.',
      );
  }
}

/** Applies the changes, backs up each file that it replaces, and returns messages for the user. */
export function makeFileChanges(layout: Layout, changes: readonly FileChange[]): string[] {
  return changes.flatMap(({ path, content }) => {
    const place = placeOf(layout, path);
    const before = readIfPresent(place);
    if (fingerprint(before) === fingerprint(content)) return [];
    const copy = before && backUp(layout, path, before);
    if (content === undefined) rmSync(place);
    else writeDurably(place, content);
    return `${content === undefined ? 'Deleted' : 'Wrote'} ${path}.${copy ? ` What it held is in ${copy}.` : ''}`;
  });
}

/** Resolves and checks a path. A question can arrive through git, so its paths are not trusted. */
function placeOf({ root }: Layout, path: string): string {
  const place = resolve(root, path);
  let existing = place;
  while (!existsSync(existing)) existing = dirname(existing);
  const real = resolve(realpathSync(existing), relative(existing, place));
  const parts = relative(realpathSync(root), real).toLowerCase().split(sep);
  const isOwn = parts[0] !== '' && !parts.includes('..') && !parts.includes('.git') && !parts[0]?.includes(':');
  if (!isOwn || parts.join('/') === OVERVIEW_FILE)
    throw refusal(`A proposal may not write ${path}.`, 'Nothing was changed.');
  return place;
}

/** Ignores line ends, which git may change in another clone. */
export function fingerprint(content: Buffer | string | undefined): string | undefined {
  if (content === undefined) return undefined;
  return createHash('sha256').update(content.toString().replaceAll('\r\n', '\n')).digest('hex').slice(0, 12);
}
