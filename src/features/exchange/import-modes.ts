import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { LIMITS } from '../../base/limits.ts';
import { formatProblem, problemsOf, valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import type { WrittenMode } from '../../catalog/parse-mode.ts';
import { findMode } from '../../core/catalog/catalog.ts';
import { decode } from '../../formats/encoding.ts';
import { namesIn, readIfPresent, writeDurably } from '../../platform/files.ts';
import type { Layout } from '../../store/layout.ts';
import { plainLines } from './fingerprint.ts';
import { rooModesIn } from './roomodes-import.ts';

export interface ImportedModes {
  /** The slugs that are new in .state/modes/. */
  modes: string[];
  /** How many were left out: taskbus has them already, or a note says why. */
  skipped: number;
  notes: string[];
}

/** Writes the modes of a .roomodes file to .state/modes/, replacing no file there. */
export function importModes(layout: Layout, file: string, bytes: Buffer): ImportedModes {
  const catalog = valueOrThrow(loadCatalog(layout));
  const { modes, warnings } = rooModesIn(bytes, file);
  const notes = warnings.map(formatProblem);
  const texts = new Map<string, string>();
  const shadowed: string[] = [];
  for (const { slug, owner, mode } of modes) {
    const known = catalog.modes.get(slug);
    if (owner === 'ours') continue;
    const prompt = [mode.prompt, ...rulesOf(join(dirname(file), '.roo', `rules-${slug}`), notes)].join('\n\n');
    const text = modeText({ ...mode, prompt });
    if (owner === 'edited') {
      notes.push(`${slug} came from \`taskbus export\`, and is left out. Make your edits in .state/modes/${slug}.md.`);
    } else if (known?.source === 'project') {
      if (known.prompt === prompt && known.edit.join() === mode.edit?.join() && known.shell === mode.shell) continue;
      notes.push(`.state/modes/${slug}.md differs, and is kept. To import ${slug} again, delete that file.`);
    } else if (known?.internal) {
      notes.push(`${slug} is left out: taskbus's own flows rely on the mode of that name. Give yours another slug.`);
    } else if (known) {
      texts.set(slug, modeText({ ...mode, tier: known.tier, queue: known.queue, prompt }));
      notes.push(`${slug} now replaces the shipped mode of that name. To undo that, delete .state/modes/${slug}.md.`);
    } else {
      texts.set(slug, text);
      const meant = findMode(catalog, slug);
      if (meant) shadowed.push(`${slug} (was ${meant.slug})`);
    }
  }
  if (shadowed.length > 0) notes.push(`These names now mean your modes: ${shadowed.join(', ')}.`);
  for (const [slug, text] of texts) writeDurably(join(layout.modes, `${slug}.md`), text);
  return { modes: [...texts.keys()], skipped: modes.length - texts.size, notes };
}

function modeText({ prompt, ...front }: WrittenMode): string {
  return `---\n${stringify(front, { lineWidth: 0 })}---\n${prompt}\n`;
}

/** The IDE adds the files of a mode's rules folder to its prompt, in the order of their names. */
function rulesOf(folder: string, notes: string[]): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = name.startsWith('.') ? undefined : statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return rulesOf(path, notes);
    const bytes = stats?.isFile() ? readIfPresent(path, LIMITS.fileBytes) : undefined;
    const decoded = bytes && decode(bytes, path, LIMITS.fileBytes);
    if (decoded) notes.push(...problemsOf(decoded).map(formatProblem));
    return (decoded?.ok && plainLines(decoded.value.text)) || [];
  });
}
