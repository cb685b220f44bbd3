import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { basisOf, definitionOf } from '../core/basis.ts';
import { LIMITS } from '../core/limits.ts';
import type { Task } from '../generated/formats.ts';
import { readIfPresent } from '../platform/files.ts';
import { type KeptText, keepTexts } from '../store/bases.ts';
import { fingerprint } from '../store/file-changes.ts';
import type { Layout } from '../store/layout.ts';
import { looseText } from '../store/text/encoding.ts';

const SPEC_PATH = /\.state\/(?:specs|design)\/[^\s"'`,;()<>*]*[^\s"'`,;()<>*.:/]/g;

const keptBefore = new WeakMap<Layout, Set<string>>();

/** Keeps what an attempt's work will rest on, and returns the fingerprints of the specs that its brief names. */
export function keepBasis(
  layout: Layout,
  task: Task,
  brief: string,
  folder: string,
  written: readonly string[],
): Record<string, string> | undefined {
  const texts: KeptText[] = [{ digest: basisOf(task), text: JSON.stringify(definitionOf(task)) }];
  const specs: Record<string, string> = {};
  for (const path of new Set(brief.match(SPEC_PATH))) {
    // The task's own spec differs from the one in the person's folder until it lands, and that is no edit of theirs.
    if (written.includes(path) || !existsSync(join(layout.root, path))) continue;
    const stats = path.includes('/../') ? undefined : statSync(join(folder, path), { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size <= LIMITS.fileBytes ? readIfPresent(join(folder, path)) : undefined;
    const text = bytes && looseText(bytes);
    const digest = fingerprint(text);
    // A picture cannot be compared, or put back from text.
    if (text === undefined || digest === undefined || /[\0\ufffd]/.test(text)) continue;
    specs[path] = digest;
    texts.push({ digest, text });
  }
  const kept = keptBefore.get(layout) ?? new Set();
  keptBefore.set(layout, kept);
  keepTexts(
    layout,
    texts.filter(({ digest }) => !kept.has(digest) && kept.add(digest)),
  );
  return texts.length > 1 ? specs : undefined;
}
