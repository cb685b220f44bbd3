import { globMatcher } from '../base/globs.ts';
import type { Config } from '../core/catalog/catalog.ts';
import type { Task } from '../generated/formats.ts';
import type { FileChange } from './file-change.ts';
import { type Skip, skipIn } from './skipped-tests.ts';

type TestGlobs = Pick<Config, 'test_files'>;

const BOILERPLATE = /^(import|from|package|use|using|require|end)\b|\brequire\(|^[^\p{L}\p{N}]*$/u;
const matchers = new WeakMap<readonly string[], (path: string) => boolean>();

/** One sentence for each test file that the change deletes, and for each line that newly switches tests off. */
export function weakenedTests(changes: readonly FileChange[], task: Task, config: TestGlobs): string[] {
  if (task.delegation_details?.may_remove_tests) return [];
  const tests = changes.filter(({ path }) => isTestFile(path, config));
  // Rust keeps its tests in the files that they test.
  const holders = changes.filter(({ path }) => path.endsWith('.rs') || isTestFile(path, config));
  return [...deletions(tests), ...newSkips(holders)];
}

export function isTestFile(path: string, { test_files }: TestGlobs): boolean {
  const matches = matchers.get(test_files) ?? globMatcher(test_files);
  matchers.set(test_files, matches);
  return matches(path);
}

/** A file has moved, or been split or merged, if more than half of its telling lines turn up in other test files. */
function deletions(tests: readonly FileChange[]): string[] {
  const arrived = new Set(tests.flatMap(({ addedLines }) => addedLines.map(essenceOf)));
  return tests.flatMap(({ kind, path, removedLines }) => {
    if (kind !== 'deleted') return [];
    const telling = removedLines.filter((line) => !BOILERPLATE.test(line.trim()));
    const kept = telling.filter((line) => arrived.has(essenceOf(line)));
    return telling.length === 0 || kept.length > telling.length / 2 ? [] : [`The test file ${path} was deleted.`];
  });
}

function newSkips(holders: readonly FileChange[]): string[] {
  const old = holders.flatMap(({ path, removedLines }) =>
    removedLines.filter((line) => skipIn(path, line)).map(essenceOf),
  );
  const mayHaveMoved = holders.some(({ kind }) => kind === 'deleted');
  const sentences: string[] = [];
  for (const { path, kind, addedLines } of holders) {
    for (const line of addedLines) {
      const skip = skipIn(path, line);
      // A new test that needs a certain system takes nothing away.
      if (skip === undefined || (skip === 'conditional' && kind === 'added' && !mayHaveMoved)) continue;
      const index = old.indexOf(essenceOf(line));
      if (index >= 0) old.splice(index, 1);
      else sentences.push(sentenceOf(path, skip, line));
    }
  }
  return sentences;
}

function sentenceOf(path: string, skip: Skip, line: string): string {
  const what = skip === 'only' ? 'newly runs one test alone, which skips the rest' : 'newly skips a test';
  return `${path} ${what}: ${line.trim().slice(0, 160)}`;
}

/** A line, less what a formatter may change. */
function essenceOf(line: string): string {
  return line.replace(/[\s'"`;,]/g, '');
}
