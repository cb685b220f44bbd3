import { stringify } from 'yaml';
import { digestOf } from '../base/digest.ts';
import { accepted, type Parsed, type Problem, refused } from '../base/problem.ts';
import { headline } from '../base/text.ts';
import { parseYaml } from '../catalog/catalog-file.ts';
import { confidenceOf } from '../core/report/result.ts';
import { bodyOf, splitFrontMatter } from '../formats/front-matter.ts';
import { conflictIn, placerOf } from '../formats/places.ts';
import { formOf } from '../formats/schema/form.ts';
import type { NoteFrontMatter } from '../generated/formats.ts';
import { schema } from '../generated/schema-note.ts';
import { validate } from '../generated/validate-note.js';

const FORMAT = { form: formOf(schema), validate };

/** What a note says. */
export interface NoteContent extends Omit<NoteFrontMatter, 'format_version' | 'fingerprint' | 'confidence'> {
  title: string;
  text: string;
  confidence?: number;
}

export interface WrittenNote extends NoteContent {
  /** The note is exactly as taskbus wrote it. Any other note is the user's, and is never rewritten. */
  untouched: boolean;
}

/** `name` is the fallback title. A note with invalid front matter is refused, because it may have been withdrawn. */
export function parseNote(text: string, file: string, name: string): Parsed<WrittenNote> {
  const place = placerOf(file, text);
  const conflict = conflictIn(text, place);
  if (conflict) return refused(conflict);
  const split = splitFrontMatter(text);
  // An opening line of dashes that is never closed is a horizontal rule in Markdown.
  const { yaml, body } = split === 'unclosed' ? { yaml: undefined, body: bodyOf(text) } : split;
  const read = yaml === undefined ? undefined : parseYaml<NoteFrontMatter>(FORMAT, yaml, file);
  if (read && !read.ok) return read;

  const front = read?.value.content ?? {};
  const warnings: Problem[] = [];
  const understood = <T>(key: 'date' | 'confidence', value: T | undefined, remedy: string): T | undefined => {
    const message = `The ${key} "${front[key]}" is not understood, and is left out.`;
    if (read && front[key] !== undefined && value === undefined)
      warnings.push(read.value.locate({ severity: 'warning', path: [key], message, remedy }));
    return value;
  };
  const { question, task, sources, replaces, repository } = front;
  const value: WrittenNote = {
    title: headline(front.title ?? question ?? /^#+[^\S\n]+(.+)/.exec(body)?.[1] ?? name),
    text: body,
    kind: front.kind && kindOf(front.kind),
    date: understood('date', dayOf(front.date), 'Write the year first, as in 2026-03-31.'),
    confidence: understood('confidence', confidenceOf(front.confidence), 'Write 0 to 100, or high, medium or low.'),
    ...{ question, task, sources, replaces, repository },
    untouched: front.fingerprint === digestOf(bodyOf(text).replace(/^fingerprint: .*\n/m, '')),
  };
  return accepted(value, warnings);
}

export function noteText(note: NoteContent): string {
  const { title, question, kind, task, date, confidence, sources, replaces, repository } = note;
  const front = { title, question, kind, task, date, confidence, sources, replaces, repository };
  const head = `---\n${stringify({ ...front, title: title === question ? undefined : title }, { lineWidth: 0 })}`;
  const rest = `---\n${bodyOf(note.text)}`;
  return `${head}fingerprint: "${digestOf(bodyOf(head + rest))}"\n${rest}\n`;
}

/** "Edge cases" and "edge_case" are one kind. */
export function kindOf(written: string): string {
  return written
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-')
    .replace(/(?<=[^sui])s$/, '');
}

/** Accepts only dates with the year first, because 01/02/2026 is ambiguous. */
function dayOf(written = ''): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/.exec(written.trim()) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return year === undefined || Number.isNaN(Date.parse(date)) ? undefined : date;
}
