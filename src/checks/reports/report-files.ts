import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { globMatcher } from '../../base/globs.ts';
import type { Check } from '../../core/catalog/catalog.ts';
import { readIfPresent, stampOf } from '../../platform/files.ts';
import { withSlashes } from '../../platform/system.ts';
import { readOutput } from './read-output.ts';
import { withoutFolder } from './stable-text.ts';
import type { Suite } from './suite.ts';

export const MOST_REPORTED = 32 * 2 ** 20;

const JAVA_BUILD_FILES = ['pom.xml', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
const JAVA_REPORTS = ['**/target/{surefire,failsafe}-reports/TEST-*.xml', '**/build/test-results/**/TEST-*.xml'];
const NO_TESTS: Suite = { passed: [], failures: [], unnamed: 0, complete: true };
const NEVER_REPORTS = /^(\..*|node_modules)$/;
const NEVER_JAVA_REPORTS = /^(\..*|node_modules|src|(test-)?classes)$/;

/** The report files of a check. Create it before the command runs, as it notes which files are there already. */
export class ReportFiles {
  readonly #check: Check;
  readonly #folder: string;
  readonly #earlier: Map<string, string>;

  constructor(check: Check, folder: string) {
    this.#check = check;
    this.#folder = folder;
    this.#earlier = new Map(this.#list().map((file) => [file, stampOf(file)]));
  }

  /** Returns the run's suites, given those that it printed. The files replace whatever they repeat. */
  async joinWith(printed: Suite[], output: string): Promise<Suite[]> {
    const written: Suite[] = [];
    for (const text of this.#read(output)) {
      const { suites } = await readOutput(withoutFolder(text, this.#folder));
      const isCutShort = suites.length === 0 && text.includes('<testsuite') && !/(<\/testsuites?>|\/>)\s*$/.test(text);
      written.push(...(isCutShort ? [{ ...NO_TESTS, complete: false }] : suites));
    }
    const failures = written.flatMap((suite) => suite.failures);
    if (failures.length === 0 && written.every(({ passed, unnamed }) => passed.length + unnamed === 0)) return printed;
    if (failures.length > 0 && this.#mayLackModules(output)) written.push({ ...NO_TESTS, complete: false });
    const others = printed.filter(({ repeatsFiles }) => !repeatsFiles);
    if (this.#check.report === undefined) return [...others, ...written];

    // jest-junit leaves out a file that fails to load, and no report file says that its runner stopped early.
    const unwritten = failures.some(({ broken }) => broken) ? [] : others.flatMap((suite) => suite.failures);
    const complete = others.every((suite) => suite.complete);
    return [...written, { ...NO_TESTS, failures: unwritten.filter(({ broken }) => broken), complete }];
  }

  /** Returns their texts. An unchanged file comes from an earlier run, and counts only if Gradle vouches for it. */
  #read(output: string): string[] {
    const upToDate = [...output.matchAll(/^> Task (\S*):([^\s:]+) UP-TO-DATE$/gm)].map(
      ([, project = '', task]) => `${project.replaceAll(':', '/')}/build/test-results/${task}/`,
    );
    const isUpToDate = (file: string): boolean => {
      const path = `/${withSlashes(relative(this.#folder, file))}`;
      return upToDate.some((folder) =>
        folder.startsWith('/build/') ? path.startsWith(folder) : path.includes(folder),
      );
    };
    const written = this.#list().filter((file) => this.#earlier.get(file) !== stampOf(file) || isUpToDate(file));
    return written.flatMap((file) => textOf(file) ?? []);
  }

  /** Maven and Gradle leave out the modules after one that fails, and the reports that they did write do not say so. */
  #mayLackModules(output: string): boolean {
    const holds = (file: string, pattern: RegExp): boolean => pattern.test(textOf(join(this.#folder, file)) ?? '');
    if (holds('pom.xml', /<module>/))
      return !output.includes('Reactor Summary') || /^\[INFO\] .* SKIPPED$/m.test(output);
    const hasProjects = ['settings.gradle', 'settings.gradle.kts'].some((file) => holds(file, /^\s*include\b/m));
    return hasProjects && !/^FAILURE: Build completed with/m.test(output) && !this.#check.run.includes('--continue');
  }

  #list(): string[] {
    const { report, run } = this.#check;
    if (report !== undefined) return filesNamed(report, this.#folder);
    const isJava = /\b(mvn|gradle)/.test(run) || JAVA_BUILD_FILES.some((file) => existsSync(join(this.#folder, file)));
    return isJava ? filesIn(this.#folder, JAVA_REPORTS, NEVER_JAVA_REPORTS) : [];
  }
}

function filesNamed(report: string, folder: string): string[] {
  const path = resolve(folder, report);
  if (existsSync(path)) return statSync(path).isDirectory() ? filesIn(path, ['**/*.{xml,tap}']) : [path];
  const { base, glob } = picomatch.scan(withSlashes(report));
  return glob ? filesIn(resolve(folder, base), [glob, `${glob}/**/*.{xml,tap}`]) : [];
}

function filesIn(top: string, globs: readonly string[], skipped = NEVER_REPORTS): string[] {
  const matches = globMatcher(globs);
  const walk = (folder: string): string[] =>
    entriesOf(join(top, folder)).flatMap((entry) => {
      const path = folder + entry.name;
      if (entry.isDirectory()) return skipped.test(entry.name) ? [] : walk(`${path}/`);
      return matches(path) ? [join(top, path)] : [];
    });
  return walk('').sort();
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function textOf(file: string): string | undefined {
  try {
    return readIfPresent(file, MOST_REPORTED)?.toString();
  } catch {
    return undefined;
  }
}
