import { isExclusion, patternsOf } from '../../checks/globs.ts';

const MOST_GLOBS = 100;
const CHOICE = /\{([^{}]*,[^{}]*)\}/;
const PLAIN = /^[\w./*#@-]+$/;

/**
 * A mode's `edit` as globs of `*` and `**` alone, which an agent CLI's own rules can express. They may allow more than
 * the mode does, and never less: the change is held against the mode itself when the attempt ends.
 */
export function plainGlobs(edit: readonly string[]): string[] {
  let globs = edit.filter((glob) => !isExclusion(glob));
  while (globs.length <= MOST_GLOBS && globs.some((glob) => CHOICE.test(glob))) globs = globs.flatMap(choices);
  const plain = globs.flatMap(patternsOf);
  return globs.length <= MOST_GLOBS && plain.every((glob) => PLAIN.test(glob)) ? [...new Set(plain)] : ['**'];
}

function choices(glob: string): string[] {
  const options = CHOICE.exec(glob)?.[1]?.split(',');
  return options?.map((option) => glob.replace(CHOICE, () => option)) ?? [glob];
}
