import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Problem, TaskbusError } from '../base/problem.ts';
import { namesIn } from '../platform/files.ts';
import { type Layout, layoutOf } from '../store/layout.ts';
import { shownPath } from '../store/run-folder.ts';

const MOST_DEPTH = 6;

export interface NoteFile {
  path: string;
  /** The path from the project's folder, as messages and briefs show it. */
  file: string;
  /** The knowledge folder that holds it, and its path from there. */
  folder: string;
  name: string;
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
