import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Finds a program by its name or absolute path. It never searches the current folder, which may be untrusted. */
export function findProgram(name: string, path = process.env.PATH ?? ''): string | undefined {
  const endings = process.platform === 'win32' ? [...(process.env.PATHEXT ?? '.EXE;.CMD').split(';'), ''] : [''];
  const folders = path.split(delimiter).filter(isAbsolute);
  const places = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
