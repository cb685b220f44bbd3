import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse, resolve } from 'node:path';
import { type Parsed, type Problem, problemsOf, TaskbusError } from '../base/problem.ts';
import { parseFile } from '../catalog/catalog-file.ts';
import { namesIn, stampOf } from '../platform/files.ts';
import { type Layout, layoutOf } from '../store/layout.ts';
import { shownPath } from '../store/run-folder.ts';
import { parseNote, type WrittenNote } from './note.ts';

export interface Note extends WrittenNote, NoteFile {
  /** The front matter's date, or else the file's modification date. */
  date: string;
  /** The file's stamp when it was read. */
  stamp: string;
}

/** A run reads the notes for every brief, and parses only those that have changed. */
const parsed = new Map<string, { stamp: string; read: Parsed<Note> }>();

const MOST_DEPTH = 6;

interface NoteFile {
  path: string;
  /** The path from the project's folder, as messages and briefs show it. */
  file: string;
  /** The knowledge folder that holds it, and its path from there. */
  folder: string;
  name: string;
}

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

/** The Markdown files of the project's knowledge folder, and of the others that the config names. */
export function findNoteFiles(layout: Layout, others: readonly string[]): { files: NoteFile[]; problems: Problem[] } {
  const files: NoteFile[] = [];
  const problems: Problem[] = [];
  const folders = new Set([layout.knowledge]);
  for (const written of others) {
    const folder = resolve(layout.root, written.replace(/^~(?=[/\\]|$)/, homedir()));
    const project = layoutOf(folder);
    if (existsSync(folder)) folders.add(existsSync(project.state) ? project.knowledge : folder);
    else {
      const remedy = 'Fix knowledge_folders in .state/config.yaml.';
      problems.push({ severity: 'warning', message: `There is no knowledge folder ${folder}.`, remedy });
    }
  }

  const walk = (folder: string, within: string[]): void => {
    try {
      for (const entry of namesIn(join(folder, ...within))) {
        if (entry.startsWith('.') || entry === 'node_modules') continue;
        const path = join(folder, ...within, entry);
        const file = folder === layout.knowledge ? shownPath(layout, path) : path;
        if (/\.(?:md|markdown)$/i.test(entry)) files.push({ path, file, folder, name: [...within, entry].join('/') });
        else if (within.length < MOST_DEPTH && isFolder(path)) walk(folder, [...within, entry]);
      }
    } catch (error) {
      if (!(error instanceof TaskbusError)) throw error;
      problems.push(...error.problems);
    }
  };
  for (const folder of folders) walk(folder, []);
  return { files, problems };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
