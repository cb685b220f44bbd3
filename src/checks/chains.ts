import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent } from '../platform/files.ts';
import { recipesOf } from './harness/scripts.ts';

const SCRIPT = /^(?:\w+=\S* +)*(?:npm|pnpm|yarn|bun) (?:run +)?([\w:.-]+)/;
const RUNS_TESTS = /(?<![a-z])(\w*tests?|spec|rspec|jest|mocha|ava|tape?|mvnw?|gradlew?)\b/;
const DEEPEST = 4;

/**
 * Says whether a failing test may keep a later part of the command from running, as in `jest && eslint .`. It follows
 * `package.json` scripts and make targets.
 */
export function mayStopAtTests(command: string, folder: string): boolean {
  const textOf = (file: string): string => readIfPresent(join(folder, file))?.toString() ?? '';
  const scripts: Record<string, unknown> = parse(textOf('package.json'))?.scripts ?? {};
  const linesOf = (part: string): string[] => {
    const [program, ...args] = part.split(/\s+/);
    if (program === 'make') return recipesOf(textOf('Makefile'), args).flatMap((recipe) => recipe.split('\n'));
    const name = SCRIPT.exec(part)?.[1];
    const lines = name && scripts[name] ? [scripts[`pre${name}`], scripts[name], scripts[`post${name}`]] : [];
    return lines.filter((line) => typeof line === 'string');
  };
  const partsOf = (line: string, depth: number): string[] =>
    line.split('&&').flatMap((text) => {
      const part = text.trim().replace(/^@/, '');
      if (part === '' || /^(echo |cd |test -|\[ )/.test(part)) return [];
      const lines = depth < DEEPEST ? linesOf(part) : [];
      return lines.length > 0 ? lines.flatMap((one) => partsOf(one, depth + 1)) : [part];
    });
  const parts = partsOf(command, 0);
  // A linter may be given the folder of the tests, so a program is known by the words before its arguments.
  const runsTests = (part: string): boolean =>
    RUNS_TESTS.test(part.replace(/^(\S*(lint|tsc|prettier|biome)) .*/, '$1'));
  return parts.length > 1 && parts.findIndex(runsTests) !== parts.length - 1;
}
