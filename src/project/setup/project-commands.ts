import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { looseText } from '../../store/text/encoding.ts';

/** How a project is prepared and checked, as far as its files tell. */
export interface ProjectCommands {
  setup?: string;
  test?: string;
  lint?: string;
  /** Mends what `lint` finds. */
  fix?: string;
  /** What the commands leave in the folder, and git therefore has to ignore. */
  leaves?: string[];
  notes?: string[];
}

/** A manifest's text. Detection is a guess, so one that cannot be read counts as absent. */
export function manifestText(folder: string, file: string): string | undefined {
  try {
    return looseText(readFileSync(join(folder, file))).replace(/^\ufeff/, '');
  } catch {
    return undefined;
  }
}
