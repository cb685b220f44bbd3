import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { outOfBounds } from '../../checks/access.ts';
import { LIVE_STATE, OWN_SETTINGS } from '../../store/layout.ts';
import type { Attempt } from '../attempt.ts';

export interface Place {
  /** Absolute, with every link followed. Use this for I/O, since it is what was checked. */
  file: string;
  /** The same, relative to the workspace, with forward slashes. */
  path: string;
}

const NEVER_WRITTEN = ['.state/run', ...LIVE_STATE, ...OWN_SETTINGS];

/** Where `given` leads. Throws if that is outside the workspace. */
export function locate(given: string, { workspace }: Attempt): Place {
  const file = followLinks(resolve(workspace, given));
  const path = relativeTo(workspace, file);
  if (path === '..' || path.startsWith('../') || isAbsolute(path)) {
    throw new Error(`${given} leads outside the project's folder.`);
  }
  return { file, path };
}

/** Where `given` leads. Throws, with the rule that forbids it, unless this attempt may write there. */
export function locateWritable(given: string, attempt: Attempt): Place {
  const { workspace, job } = attempt;
  const place = locate(given, attempt);
  const { path } = place;
  if (isReserved(path) || isReserved(relativeTo(workspace, resolve(workspace, given)))) {
    throw new Error(`${given} belongs to git or to taskbus, and no agent may write it. Give your result to finish.`);
  }
  const [fault] = outOfBounds([path], { ...job, dropStrays: false, outputs: [] });
  if (fault) throw new Error(`${path} ${fault.why}.`);
  return place;
}

function isReserved(path: string): boolean {
  // Some file systems ignore case; Windows also ignores a name's trailing dots, spaces and stream.
  const names = path.split('/').map((name) => name.toLowerCase().replace(/[. ]*(:.*)?$/, ''));
  return names.includes('.git') || NEVER_WRITTEN.some((reserved) => `${names.join('/')}/`.startsWith(`${reserved}/`));
}

/** Like realpath, for a path whose last parts may not exist yet. */
function followLinks(path: string): string {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found && dirname(path) !== path) return join(followLinks(dirname(path)), basename(path));
  try {
    return realpathSync.native(path);
  } catch {
    throw new Error(`${basename(path)} is a link that leads nowhere.`);
  }
}

function relativeTo(workspace: string, file: string): string {
  return relative(workspace, file).split(sep).join('/');
}
