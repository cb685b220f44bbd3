import { posix } from 'node:path';
import picomatch from 'picomatch';
import { messageOf } from './problem.ts';

const CHOICE = /\{([^{}]*,[^{}]*)\}/;
const MOST_EXPANSIONS = 100;
const OPTIONS = { dot: true, windows: false };

/**
 * Tests project-relative paths against globs as people write them. `src`, `./src/` and `/src` all mean the folder and
 * its contents, `*.md` matches only in the top folder, and a `!` glob excludes its matches wherever it is in the list.
 */
export function globMatcher(globs: readonly string[], options: { anyCase?: boolean } = {}): (path: string) => boolean {
  const anyCase = options.anyCase ?? false;
  const included = globs.filter((glob) => !isExclusion(glob)).map((glob) => matcherOf(glob, anyCase));
  const excluded = globs.filter(isExclusion).map((glob) => matcherOf(glob.slice(1), anyCase));
  return (path) => {
    const normal = normalPath(path);
    return included.some((matches) => matches(normal)) && !excluded.some((matches) => matches(normal));
  };
}

/** Like `globMatcher`, for a mode's `edit`, where an entry may also be a regular expression. */
export function editMatcher(edit: readonly string[]): (path: string) => boolean {
  const expressions = edit.flatMap((entry) => regexIn(entry) ?? []).map((source) => new RegExp(source));
  const isInGlobs = globMatcher(edit.filter((entry) => regexIn(entry) === undefined));
  const isLeftIn = filterMatcher(edit.filter(isExclusion));
  return (path) => isInGlobs(path) || (isLeftIn(path) && expressions.some((one) => one.test(normalPath(path))));
}

/** One regular expression that finds the paths which `editMatcher` accepts, for tools that take no globs. */
export function editRegex(edit: readonly string[]): string {
  const sourcesOf = (glob: string): string[] => patternsOf(glob).map((one) => picomatch.makeRe(one, OPTIONS).source);
  const included = edit.filter((entry) => !isExclusion(entry)).flatMap((entry) => regexIn(entry) ?? sourcesOf(entry));
  const excluded = edit.filter(isExclusion).flatMap((entry) => sourcesOf(entry.slice(1)));
  const any = included.join('|') || '(?!)';
  return excluded.length === 0 ? any : `^(?!${excluded.join('|')}).*?(?:${any})`;
}

/** Like `globMatcher`, except that a list with only exclusions matches everything else. */
export function filterMatcher(globs: readonly string[]): (path: string) => boolean {
  return globMatcher(globs.every(isExclusion) ? ['**', ...globs] : globs);
}

/** Forward slashes, one Unicode form, and no `.` or `..` that can be resolved. */
export function normalPath(path: string): string {
  return posix.normalize(path.normalize('NFC').replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!') && !glob.startsWith('!(');
}

/** Expands a glob as the user wrote it into picomatch patterns. */
export function patternsOf(written: string): string[] {
  if (written.trim() === '') return [];
  // A backslash before a bracket escapes it; any other is a Windows separator.
  const slashed = written.trim().replace(/\\(?![[\](){}])/g, '/');
  const glob = posix.normalize(slashed.normalize('NFC')).replace(/^\/|\/$/g, '');
  if (glob === '.' || glob === '') return ['**'];
  // A last segment with a star names files. Any other may name a folder.
  const patterns = posix.basename(glob).includes('*') ? [glob] : [glob, `${glob}/**`];
  // Brackets are literal in paths such as app/(shop)/[id]/page.tsx.
  const literal = patterns.map((pattern) => pattern.replace(/(?<!\\)[[\]()]/g, '\\$&'));
  return [...new Set([...patterns, ...literal])];
}

/** The globs with each `{a,b}` spelt out, for a program that knows no braces. Undefined if that makes too many. */
export function withoutBraces(written: readonly string[]): string[] | undefined {
  let globs = [...written];
  while (globs.length <= MOST_EXPANSIONS && globs.some((glob) => CHOICE.test(glob))) globs = globs.flatMap(choicesOf);
  return globs.length <= MOST_EXPANSIONS ? globs : undefined;
}

function choicesOf(glob: string): string[] {
  const options = CHOICE.exec(glob)?.[1]?.split(',');
  return options?.map((option) => glob.replace(CHOICE, () => option)) ?? [glob];
}

function matcherOf(written: string, anyCase: boolean): (path: string) => boolean {
  // With no `s` flag, a line break in a name would slip past `**`.
  const matches = picomatch(patternsOf(written), { ...OPTIONS, flags: anyCase ? 'si' : 's' });
  return (path) => matches(path);
}

/** Starts an entry of `edit` that is a regular expression, to be found anywhere in a project-relative path. */
export const REGEX_MARK = 'regex:';

export function regexIn(entry: string): string | undefined {
  return entry.startsWith(REGEX_MARK) ? entry.slice(REGEX_MARK.length) : undefined;
}

/** Returns the syntax error in a regular expression, if it has one. */
export function regexProblem(source: string): string | undefined {
  try {
    return void new RegExp(source);
  } catch (error) {
    return `${messageOf(error)}.`;
  }
}
