import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { diffOf } from '../../base/diff.ts';
import { writeDurably } from '../../platform/files.ts';
import type { Attempt } from '../attempt.ts';
import { clip } from '../clip.ts';
import { locateWritable, type ResolvedPath } from './access.ts';
import { readTextFile } from './read.ts';
import { defineTool, type ToolOutput } from './tool.ts';

const DIFF_CHARACTERS = 20_000;
/** Quoting a file this short costs less than the call that would read it. */
const QUOTED_CHARACTERS = 2000;

export const write = defineTool<{ path: string; content: string }>({
  name: 'write',
  description: 'Creates a file, with its folders, or replaces all of it. To change a part, use edit.',
  properties: { path: { type: 'string', minLength: 1 }, content: { type: 'string' } },
  required: ['path', 'content'],
  run({ path, content }, attempt) {
    const place = locateWritable(path, attempt);
    const before = existsSync(place.file) ? readTextFile(place).toString() : '';
    return save(place, before, withLineEndsOf(before, content), attempt);
  },
});

export const edit = defineTool<{ path: string; old_text: string; new_text: string; replace_all?: boolean }>({
  name: 'edit',
  description: 'Replaces exact text in a file. old_text must occur once, unless replace_all is set.',
  properties: {
    path: { type: 'string', minLength: 1 },
    old_text: { type: 'string', minLength: 1, description: 'With its indentation, and without line numbers.' },
    new_text: { type: 'string' },
    replace_all: { type: 'boolean' },
  },
  required: ['path', 'old_text', 'new_text'],
  run({ path, old_text, new_text, replace_all }, attempt) {
    const place = locateWritable(path, attempt);
    const bytes = readTextFile(place);
    if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8, and an edit would damage it.`);
    const before = bytes.toString();
    const spans = spansOf(old_text, before);
    if (spans.length === 0) {
      const remedy =
        before.length > QUOTED_CHARACTERS
          ? 'Read the file, and copy the text exactly.'
          : `Edit it again, with text copied exactly from the file:\n${attempt.mask(before).replaceAll('\r\n', '\n')}`;
      throw new Error(`old_text is not in ${path}. ${remedy}`);
    }
    if (spans.length > 1 && !replace_all) {
      throw new Error(`old_text occurs ${spans.length} times in ${path}. Add lines around it, or set replace_all.`);
    }
    const kept = [0, ...spans.map(({ end }) => end)].map((from, at) => before.slice(from, spans[at]?.start));
    return save(place, before, kept.join(withLineEndsOf(before, new_text)), attempt);
  },
});

/** Where `wanted` occurs in `text`, whichever line ends either has: the model is never shown a carriage return. */
function spansOf(wanted: string, text: string): { start: number; end: number }[] {
  const needle = wanted.replaceAll('\r\n', '\n');
  const plain = text.replaceAll('\r\n', '\n');
  const spans = [];
  let [inPlain, inText] = [0, 0];
  const advanceTo = (offset: number) => {
    for (; inPlain < offset; inPlain++) inText += text.startsWith('\r\n', inText) ? 2 : 1;
    return inText;
  };
  for (let at = plain.indexOf(needle); at >= 0; at = plain.indexOf(needle, at + needle.length)) {
    spans.push({ start: advanceTo(at), end: advanceTo(at + needle.length) });
  }
  return spans;
}

function withLineEndsOf(file: string, text: string): string {
  return /^[^\n]*\r\n/.test(file) ? text.replace(/\r?\n/g, '\r\n') : text;
}

function save({ file, path }: ResolvedPath, before: string, after: string, attempt: Attempt): ToolOutput {
  // A rename leaves no half-written file behind a kill, and does not write through a hard link.
  writeDurably(file, after);
  attempt.emit({ type: 'edit', path, diff: clip(attempt.mask(diffOf(path, before, after)), DIFF_CHARACTERS) });
  return { text: `Wrote ${path}.`, changed: path };
}
