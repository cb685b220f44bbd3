import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { globMatcher } from '../../base/globs.ts';
import { stringsIn } from '../../base/text.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { manifestText } from '../../project/read/manifests.ts';
import type { Suspect } from './dead-code.ts';

const TEST_HELPERS = [
  '**/{__mocks__,__fixtures__,fixtures,testdata,testing,e2e}/**',
  '**/{test,testing}{,-,_,.}{util,utils,helper,helpers,support,setup}{.*,/**}',
  '**/setupTests.*',
];
const ENTRY_KEYS = ['main', 'module', 'browser', 'types', 'bin', 'exports'];

/** Whether a file is a test, a helper of tests, or one that the config spares. */
export function sparedFiles({ test_files: tests, tidy }: Config): (path: string) => boolean {
  const matchers = [globMatcher(tests), globMatcher(TEST_HELPERS, { anyCase: true }), globMatcher(tidy.spare)];
  return (path) => matchers.some((matches) => matches(path));
}

/** Whether a suspect is part of what the project offers to others, whose callers no tool can see. */
export function publicApi(folder: string, files: readonly string[]): (suspect: Suspect) => boolean {
  const named = (name: RegExp): string[] => files.filter((path) => name.test(posix.basename(path)));
  const isEntry = globMatcher(
    named(/^package\.json$/).flatMap((manifest) => {
      const fields = Object(parse(manifestText(folder, manifest) ?? ''));
      return ENTRY_KEYS.flatMap((key) => stringsIn(fields[key])).map((path) =>
        // In `exports`, a star crosses folders.
        posix.join(posix.dirname(manifest), path.replace(/(?<=\/)\*/, '**/*')),
      );
    }),
  );
  // A Python package offers what its __init__.py names, and its manifest names the functions that are commands.
  const offered = new Set([
    ...named(/^__init__\.py$/).flatMap((path) => manifestText(folder, path)?.match(/\w+/g) ?? []),
    ...named(/^(pyproject\.toml|setup\.(py|cfg))$/).flatMap(
      (path) => manifestText(folder, path)?.match(/(?<=\w:)\w+/g) ?? [],
    ),
  ]);
  const isOfferedInPython = ({ path, line = 0, name }: Suspect): boolean => {
    if (name === undefined || name.startsWith('_')) return false;
    const above = (manifestText(folder, path) ?? '').split('\n').slice(0, line);
    const outermost = above.findLast((text) => /^\w/.test(text)) ?? '';
    const [, owner = ''] = /^(?:class|def|async def)\s+(\w+)/.exec(outermost) ?? [];
    return offered.has(owner) || (offered.has(name) && !/^(import|from)\s/.test(outermost));
  };
  return (suspect) =>
    suspect.path.endsWith('.py')
      ? isOfferedInPython(suspect)
      : !suspect.kind.endsWith('dependency') && isEntry(suspect.path);
}
