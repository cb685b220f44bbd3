import { isExclusion, patternsOf, withoutBraces } from '../../base/globs.ts';

const PLAIN = /^[\w./*#@-]+$/;

/**
 * A mode's `edit` as globs of `*` and `**` alone, which an agent CLI's own rules can express. They may allow more than
 * the mode does, and never less: the change is held against the mode itself when the attempt ends.
 */
export function plainGlobs(edit: readonly string[]): string[] {
  const plain = withoutBraces(edit.filter((glob) => !isExclusion(glob)))?.flatMap(patternsOf);
  return plain?.every((glob) => PLAIN.test(glob)) ? [...new Set(plain)] : ['**'];
}
