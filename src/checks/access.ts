import { lstatSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { editMatcher, filterMatcher, globMatcher, normalPath } from '../base/globs.ts';
import { OWN_SETTINGS } from '../store/layout.ts';

export type { FileChange } from './file-change.ts';
export { isTestFile, weakenedTests } from './weakened-tests.ts';

const URL_SCHEME = /^(?!file:)[a-z][a-z\d+.-]+:\/\//i;
// file.ts:12, :12:3, :12-20, file.py::test_name, #anchor, (12,3), " (new)", " - what it is"
const PLACE_OR_NOTE = /(:\d+([:-]\d+)*|::.*|#[^#/]*|\s*\([^()]*\)|(:|\s[-–—])\s.*)$/;

/** The paths that the attempt was not allowed to write. `why` follows the path in a sentence. */
export function outOfBounds(paths: readonly string[], access: Access): { path: string; why: string }[] {
  // On macOS and Windows, another case is the same file.
  const isSetting = globMatcher(OWN_SETTINGS, { anyCase: true });
  const isProtected = globMatcher(access.mustNotModify, { anyCase: true });
  const mayEdit = editMatcher(access.edit);
  const isInFiles = filterMatcher(access.files ?? []);

  const faultOf = (path: string): string | undefined => {
    if (isOutside(path)) return 'is outside the project';
    if (isSetting(path)) return "is one of taskbus's own settings, for a person alone to change";
    if (isProtected(path)) return `is in the task's must_not_modify (${access.mustNotModify.join(', ')})`;
    if (!mayEdit(path)) return `is outside what this mode may edit (${access.edit.join(', ') || 'nothing'})`;
    if (!path.startsWith('.state/') && !isInFiles(path)) {
      return `is outside the task's files (${access.files?.join(', ')})`;
    }
    return undefined;
  };
  return paths.flatMap((path) => {
    const why = faultOf(normalPath(path));
    return why === undefined ? [] : [{ path, why }];
  });
}

/** The outputs, as they were written, that are neither in `folder` nor deleted by the change. A URL is not checked. */
export function missingOutputs(folder: string, outputs: readonly string[], deleted: readonly string[]): string[] {
  const gone = deleted.map(normalPath);
  const isAccountedFor = (path: string): boolean =>
    exists(join(folder, path)) || gone.some((file) => file === normalPath(path) || file.startsWith(`${path}/`));
  return outputs.filter((output) => {
    if (output.trim() === '' || URL_SCHEME.test(output.trim())) return false;
    return !outputPaths(folder, output).some(isAccountedFor);
  });
}

/** The project-relative paths that an output reference may mean, the most literal first. */
export function outputPaths(folder: string, output: string): string[] {
  const written = output.trim().replace(/^`(.*)`$/, '$1');
  const path = /^file:\/\//i.test(written) ? pathOfUrl(written) : written.replaceAll('\\', '/');
  const shorter = path.replace(PLACE_OR_NOTE, '');
  return [...new Set([path, shorter, shorter.replace(PLACE_OR_NOTE, '')])]
    .filter((reading) => reading !== '')
    .flatMap((reading) => (isAbsolute(reading) ? foldersOf(folder).map((root) => relative(root, reading)) : [reading]))
    .flatMap((reading) => [...new Set([normalPath(reading), normalPath(reading).normalize('NFD')])])
    .filter((reading) => !isOutside(reading));
}

function pathOfUrl(url: string): string {
  const path = url.replace(/^file:\/\/(\/(?=[a-z]:))?/i, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function foldersOf(folder: string): string[] {
  return exists(folder) ? [folder, realpathSync(folder)] : [folder];
}

function isOutside(path: string): boolean {
  return /^(\.\.(\/|$)|\/|[a-z]:\/)/i.test(path);
}

function exists(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** What an attempt was allowed to write. */
export interface Access {
  edit: readonly string[];
  files?: readonly string[];
  mustNotModify: readonly string[];
  /** A reviewer with a shell: new files outside `edit` are by-products, and are dropped without complaint. */
  dropStrays: boolean;
  /** The result's `output_references`, so that artifacts which git ignores still travel. */
  outputs: readonly string[];
}

export interface AttemptChange {
  /** Set if the attempt wrote where it may not, or named outputs that do not exist. Such edits are not kept. */
  refused?: { reason: string; details?: string };
  /** Secrets in the change, for masking. They are never written to the state. */
  secrets: string[];
  /** Identifies the task's work as it now stands, where that can be known. */
  input?: string;
}
