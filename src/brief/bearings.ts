import { plural } from '../base/text.ts';
import { fenced } from './fit.ts';

// What every agent would otherwise pay a turn to find out: how the project is laid out, and the lines that matter.

const MAP_CHARACTERS = 1500;
/** The map names fewer files of each folder until it fits. */
const FILES_NAMED = [24, 12, 4, 0];
const PASSAGES = { most: 8, lines: 80, lineCharacters: 300, characters: 8000 };
const POINTER = /(?<![\w./@:-])(?:\.\/)?([\w.@][\w./@+-]*):(\d+)[-–](\d+)\b/g;

/** The top two levels of folders, with the files of the small ones. */
export function mapText(paths: readonly string[]): string {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const parts = path.split('/');
    if (parts[0]?.startsWith('.') && parts.length > 1) continue;
    const depth = Math.min(parts.length - 1, 2);
    const folder = `${parts.slice(0, depth).join('/') || '.'}/`;
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)?.push(parts.slice(depth).join('/'));
  }
  const sorted = [...folders].sort(([a], [b]) => (a < b ? -1 : 1));
  let text = '';
  for (const most of FILES_NAMED) {
    text = sorted.map(([folder, names]) => `${folder} ${contentsOf(names, most)}`).join('\n');
    if (text.length <= MAP_CHARACTERS) return text;
  }
  return `${text.slice(0, text.lastIndexOf('\n', MAP_CHARACTERS))}\nand more folders`;
}

function contentsOf(names: readonly string[], most: number): string {
  if (names.length <= most) return names.join(' ');
  const entries = entriesOf(names);
  if (entries.length <= most) return entries.join(' ');
  return `(${names.length} files${most > 0 ? `, such as ${names[names.length >> 1]}` : ''})`;
}

/** Counts each subfolder, so that a large one, as of translations, does not hide the code beside it. */
function entriesOf(names: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of names) {
    const entry = name.replace(/\/.*/s, '/');
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return [...counts].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${plural(count, 'file')})` : entry));
}

/** Quotes each `path:from-to` that `context` names. `textOf` gives a file's text, if it may be quoted. */
export function passagesText(context: string, textOf: (path: string) => string | undefined): string {
  const pointers = new Map([...context.matchAll(POINTER)].map((match) => [match[0], match]));
  const quoted: string[] = [];
  let room = PASSAGES.characters;
  for (const [, path = '', from, to] of [...pointers.values()].slice(0, PASSAGES.most)) {
    const start = Math.max(1, Number(from));
    const end = Math.min(Number(to), start + PASSAGES.lines - 1);
    const lines =
      textOf(path)
        ?.replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .slice(start - 1, end) ?? [];
    const text = lines.map((line, at) => `${start + at}\t${clipped(line)}`).join('\n');
    if (lines.length === 0 || text.length > room) continue;
    room -= text.length;
    quoted.push(`${path}\n${fenced(text)}`);
  }
  const lead =
    'These are the lines as they are now, so you need not read them again. Other work may have shifted them.';
  return quoted.length > 0 ? [lead, ...quoted].join('\n\n') : '';
}

/** The agent is told not to read the lines again, so it must see that one is cut. */
function clipped(line: string): string {
  const most = PASSAGES.lineCharacters;
  return line.length > most ? `${line.slice(0, most).toWellFormed()}[the rest of this line is cut]` : line;
}
