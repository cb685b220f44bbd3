import { posix } from 'node:path';

const PROSE = /\.(md|markdown|txt)$/i;
/** Tested against a file's name in lower case, with a space for each run of punctuation. */
const TELLTALE = [
  /^(implementation|execution|refactor(ing)?|fix) (plan|summary|notes|status|progress|report)( .*)?$/,
  /^(.* )?(task|session|work|changes?|fix(es)?|final|completion) (summary|report)( .*)?$/,
  /^phase ?\d+( .*)?$/,
  /^.+ completed?$/,
];
const LIKELY = [/^(walkthrough|scratchpad|scratch|handoff|handover|task|next steps|progress)$/, /^.+ (summary|fixes)$/];
/** Files in these folders are deliberate: a tool's settings, a site's pages or third-party code. */
const DELIBERATE = /(^|\/)(\.[^/]+|vendor|third[_-]party|templates?|content|_?posts)\//i;

/** Judges a file by its path alone. `telltale`: only agents name files so, and it lies in the top folder. */
export function strayNote(path: string): 'telltale' | 'likely' | undefined {
  if (!PROSE.test(path) || DELIBERATE.test(path)) return undefined;
  const name = posix
    .basename(path)
    .replace(PROSE, '')
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  // A program may read a .txt file, so taskbus is never sure about one.
  if (TELLTALE.some((pattern) => pattern.test(name))) return /\/|\.txt$/i.test(path) ? 'likely' : 'telltale';
  return !path.includes('/') && LIKELY.some((pattern) => pattern.test(name)) ? 'likely' : undefined;
}
