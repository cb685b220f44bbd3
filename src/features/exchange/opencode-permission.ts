import { isExclusion, patternsOf, regexIn, withoutBraces } from '../../base/globs.ts';

type Action = 'allow' | 'ask' | 'deny';

/**
 * A mode's `edit` as OpenCode's rules, of which the last that matches counts. They know only `?` and a `*` that
 * crosses folders, so they may allow a little more. Where a regular expression would decide, the user is asked.
 */
export function editPermission(edit: readonly string[]): Action | Record<string, Action> {
  if (edit.length === 0) return 'deny';
  const written = edit.filter((entry) => regexIn(entry) === undefined);
  const globs = withoutBraces(written);
  if (globs === undefined) return 'ask';
  const rules = new Map<string, Action>([['*', written.length < edit.length ? 'ask' : 'deny']]);
  const add = (glob: string, action: Action): void => {
    for (const pattern of patternsOf(glob).flatMap(alternativesOf)) {
      const wildcard = pattern.replace(/\*+/g, '*').replaceAll('\\', '');
      if (action === 'deny') rules.delete(wildcard);
      rules.set(wildcard, action);
    }
  };
  for (const glob of globs) if (!isExclusion(glob)) add(glob, 'allow');
  for (const glob of globs) if (isExclusion(glob)) add(glob.slice(1), 'deny');
  return Object.fromEntries(rules);
}

/** Expands each `**` into two patterns: one with no folder there, and one with some. */
function alternativesOf(glob: string): string[] {
  const found = /(?<=^|\/)\*\*\//.exec(glob);
  if (found === null) return [glob];
  const [before, after] = [glob.slice(0, found.index), glob.slice(found.index + found[0].length)];
  const choices = after.startsWith('*') ? [''] : ['', '*/'];
  return choices.flatMap((choice) => alternativesOf(before + choice + after));
}
