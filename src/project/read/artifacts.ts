import { realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { readText } from '../../formats/encoding.ts';
import { ARTIFACTS, type Layout } from '../../store/layout.ts';

/** Where `path` truly lies, if that is in the state's artifact folders. No link leads out, be it a file or a folder. */
export function findArtifact({ root }: Layout, path: string): string | undefined {
  const isInside = (file: string, top: string): boolean =>
    ARTIFACTS.some((folder) => file.startsWith(join(top, folder) + sep));
  // Before the disk is asked: on Windows, looking at a path can already reach another machine.
  if (!isInside(resolve(root, path), root)) return undefined;
  try {
    const file = realpathSync(resolve(root, path));
    return isInside(file, realpathSync(root)) ? file : undefined;
  } catch {
    return undefined;
  }
}

export function readArtifact(layout: Layout, path: string): string | undefined {
  const file = findArtifact(layout, path);
  return file === undefined ? undefined : readText(file);
}
