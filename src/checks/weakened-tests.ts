import { globMatcher } from '../base/globs.ts';
import type { Config } from '../core/catalog/catalog.ts';

import type { FileChange } from './access.ts';
import { type Skip, skipIn } from './skipped-tests.ts';

type TestGlobs = Pick<Config, 'test_files'>;

const BOILERPLATE = /^(import|from|package|use|using|require|end)\b|\brequire\(|^[^\p{L}\p{N}]*$/u;
const matchers = new WeakMap<readonly string[], (path: string) => boolean>();

/** A way in which a change lowers the bar that it is held to. */
export interface Weakening {
  path: string;
  sentence: string;
}

/** One for each test file that the change deletes, and for each line that newly switches tests off. */
export function weakenedTests(changes: readonly FileChange[], config: TestGlobs): Weakening[] {
  const tests = changes.filter(({ path }) => isTestFile(path, config));
  // Rust keeps its tests in the files that they test.
  const withTests = changes.filter(({ path }) => path.endsWith('.rs') || isTestFile(path, config));
  return [...deletions(tests), ...newSkips(withTests)];
}

export function isTestFile(path: string, { test_files }: TestGlobs): boolean {
  const matches = matchers.get(test_files) ?? globMatcher(test_files);
  matchers.set(test_files, matches);
  return matches(path);
}

/** A deleted file counts as moved if more than half of its significant lines appear in other test files. */
function deletions(tests: readonly FileChange[]): Weakening[] {
  const arrived = new Set(tests.flatMap(({ addedLines }) => addedLines.map(withoutFormatting)));
  return tests.flatMap(({ kind, path, removedLines }) => {
    if (kind !== 'deleted') return [];
    const significant = removedLines.filter((line) => !BOILERPLATE.test(line.trim()));
    const kept = significant.filter((line) => arrived.has(withoutFormatting(line)));
    return significant.length === 0 || kept.length > significant.length / 2
      ? []
      : [{ path, sentence: `The test file ${path} was deleted.` }];
  });
}

function newSkips(withTests: readonly FileChange[]): Weakening[] {
  const old = withTests.flatMap(({ path, removedLines }) =>
    removedLines.filter((line) => skipIn(path, line)).map(withoutFormatting),
  );
  const mayHaveMoved = withTests.some(({ kind }) => kind === 'deleted');
  const found: Weakening[] = [];
  for (const { path, kind, addedLines } of withTests) {
    for (const line of addedLines) {
      const skip = skipIn(path, line);
      // A conditional skip in a new file disables no existing test.
      if (skip === undefined || (skip === 'conditional' && kind === 'added' && !mayHaveMoved)) continue;
      const index = old.indexOf(withoutFormatting(line));
      if (index >= 0) old.splice(index, 1);
      else found.push({ path, sentence: sentenceOf(path, skip, line) });
    }
  }
  return found;
}

function sentenceOf(path: string, skip: Skip, line: string): string {
  const what = skip === 'only' ? 'newly runs one test alone, which skips the rest' : 'newly skips a test';
  return `${path} ${what}: ${line.trim().slice(0, 160)}`;
}

function withoutFormatting(line: string): string {
  return line.replace(/[\s'"`;,]/g, '');
}
