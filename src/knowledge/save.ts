import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../base/digest.ts';
import { headline } from '../base/text.ts';
import { stampOf, writeDurably } from '../platform/files.ts';
import type { Layout } from '../store/layout.ts';
import { shownPath } from '../store/run-folder.ts';
import { kindOf, type NoteContent, noteText } from './note.ts';
import { dayAt, type Note, readNotes } from './notes.ts';
import { isSameText, termsOf } from './terms.ts';

export const DECISION = 'decision';

export interface Draft extends Omit<NoteContent, 'date'> {
  theme?: string;
  /** The folder for a note whose title names none of the project's themes. */
  usualTheme?: string;
}

export interface SavedNote {
  /** The note that now holds the text. */
  file: string;
  /** `known`: a note said so already. `merged`: an earlier note was brought up to date. */
  outcome: 'saved' | 'known' | 'merged';
}

/** Only the user makes decisions, so what an agent calls a decision is saved as a fact. */
export function kindFromAgent(kind: string | undefined): string | undefined {
  return kindOf(kind ?? '') === DECISION ? 'fact' : kind?.trim() || undefined;
}

/** Saves a note unless an equal one exists. A new answer takes the place of taskbus's own last one to that question. */
export function saveNote(layout: Layout, draft: Draft): SavedNote {
  const { notes } = readNotes(layout);
  const content = { ...draft, title: headline(draft.title), kind: draft.kind && kindOf(draft.kind) };
  const isDecision = content.kind === DECISION;
  const peers = notes.filter(
    (note) => isSameText(note.question ?? '', draft.question ?? '') && (note.kind === DECISION) === isDecision,
  );
  const equal = peers.find(({ text, title }) => {
    // "Yes" says nothing without its title.
    const standsAlone = draft.question !== undefined || termsOf(text).length > 3 || isSameText(title, content.title);
    return isSameText(text, draft.text) && standsAlone;
  });
  if (equal && equal.repository === draft.repository && !draft.replaces) return { file: equal.file, outcome: 'known' };
  const outdated = draft.question === undefined || isDecision ? undefined : peers.find((note) => note.untouched);
  if (outdated && rewriteNote(outdated, content)) return { file: outdated.file, outcome: 'merged' };
  if (equal && !draft.replaces) return { file: equal.file, outcome: 'known' };

  const path = freePath(layout, notes, content);
  writeDurably(path, noteText({ ...content, date: dayAt(new Date()) }));
  return { file: shownPath(layout, path), outcome: 'saved' };
}

/** Returns false and writes nothing if the user has edited the note, however recently. */
export function rewriteNote(note: Note, content: NoteContent): boolean {
  const text = noteText({ ...content, replaces: note.replaces, date: dayAt(new Date()) });
  return note.untouched && writeDurably(note.path, text, () => stampOf(note.path) === note.stamp);
}

/** The digest in the name keeps two writers, or two branches, from making the same file with different text. */
function freePath(layout: Layout, notes: readonly Note[], { theme, usualTheme, title, text }: Draft): string {
  const terms = termsOf(title);
  const isNamed = (folder: string): boolean =>
    termsOf(folder).length > 0 && termsOf(folder).every((term) => terms.includes(term));
  const folders = notes.flatMap(({ name }) => name.split('/').slice(0, -1).slice(0, 1));
  const known = folders.find((folder) => (theme ? slugOf(folder) === slugOf(theme) : isNamed(folder)));
  const folder = known ?? (slugOf(theme ?? usualTheme ?? '') || 'general');
  const replaced = notes.flatMap((note) => note.replaces ?? []);
  for (let round = 0; ; round++) {
    const name = `${folder}/${slugOf(title) || 'note'}-${digestOf([title, text, round]).slice(0, 6)}.md`;
    if (!replaced.includes(name) && !existsSync(join(layout.knowledge, name))) return join(layout.knowledge, name);
  }
}

function slugOf(text: string): string {
  const words = text.normalize('NFC').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.slice(0, 8).join('-').toLowerCase()].slice(0, 50).join('');
  // Windows keeps these names for devices.
  return slug.replace(/^(?:con|prn|aux|nul|com\d|lpt\d)$/, '$&-notes');
}
