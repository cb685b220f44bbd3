import { statSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { Parsed, Problem } from '../base/problem.ts';
import { problemsOf } from '../base/problem.ts';
import { parseFile } from '../catalog/catalog-file.ts';
import { stampOf } from '../platform/files.ts';
import type { Layout } from '../store/layout.ts';
import { parseNote, type WrittenNote } from './note.ts';
import { findNoteFiles, type NoteFile } from './note-files.ts';

export interface Note extends WrittenNote, NoteFile {
  /** The front matter's date, or else the file's modification date. */
  date: string;
  /** The file's stamp when it was read. */
  stamp: string;
}

/** A run reads the notes for every brief, and parses only those that have changed. */
const parsed = new Map<string, { stamp: string; read: Parsed<Note> }>();

/** Reads the notes that no other note replaces. `others` are other projects' folders. */
export function readNotes(layout: Layout, others: readonly string[] = []): { notes: Note[]; problems: Problem[] } {
  const { files, problems } = findNoteFiles(layout, others);
  const all = files.flatMap((file) => {
    const read = readNote(file);
    problems.push(...problemsOf(read));
    return read.ok ? [read.value] : [];
  });
  const replaced = new Set(all.flatMap(({ folder, replaces = [] }) => replaces.map((name) => join(folder, name))));
  return { notes: all.filter(({ path, text }) => text !== '' && !replaced.has(path)), problems };
}

export function dayAt(time: Date): string {
  return time.toISOString().slice(0, 10);
}

function readNote(file: NoteFile): Parsed<Note> {
  const stamp = stampOf(file.path);
  const key = `${file.folder}\0${file.file}`;
  const known = parsed.get(key);
  if (known?.stamp === stamp) return known.read;
  const written = parseFile(file, (text) => parseNote(text, file.file, parse(file.name).name));
  const modified = (): string => dayAt(statSync(file.path, { throwIfNoEntry: false })?.mtime ?? new Date());
  const read: Parsed<Note> = written.ok
    ? { ...written, value: { ...written.value, ...file, stamp, date: written.value.date ?? modified() } }
    : written;
  parsed.set(key, { stamp, read });
  return read;
}
