import { posix } from 'node:path';
import picomatch from 'picomatch';

/**
 * Tests project-relative paths against globs as people write them: `src`, `./src/` and `/src` all mean the folder and
 * what is in it, `*.md` means the top folder alone, and a `!` glob takes its matches out wherever it stands in the list.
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

/** As `globMatcher`, for a list that narrows something down: exclusions alone leave everything else in. */
export function filterMatcher(globs: readonly string[]): (path: string) => boolean {
  return globMatcher(globs.every(isExclusion) ? ['**', ...globs] : globs);
}

/** Forward slashes, one Unicode form, and no `.` or `..` that can be resolved. */
export function normalPath(path: string): string {
  return posix.normalize(path.normalize('NFC').replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

function isExclusion(glob: string): boolean {
  return glob.startsWith('!') && !glob.startsWith('!(');
}

function matcherOf(written: string, anyCase: boolean): (path: string) => boolean {
  if (written.trim() === '') return () => false;
  // A backslash before a bracket escapes it; any other is a Windows separator.
  const slashed = written.trim().replace(/\\(?![[\](){}])/g, '/');
  const glob = posix.normalize(slashed.normalize('NFC')).replace(/^\/|\/$/g, '');
  if (glob === '.' || glob === '') return () => true;
  // A last part with a star names files. Any other may name a folder.
  const patterns = posix.basename(glob).includes('*') ? [glob] : [glob, `${glob}/**`];
  // In paths such as app/(shop)/[id]/page.tsx, brackets are meant as they stand.
  const literal = patterns.map((pattern) => pattern.replace(/(?<!\\)[[\]()]/g, '\\$&'));
  // With no `s` flag, a line break in a name would slip past `**`.
  const options = { dot: true, windows: false, flags: anyCase ? 'si' : 's' };
  const matches = picomatch([...new Set([...patterns, ...literal])], options);
  return (path) => matches(path);
}
