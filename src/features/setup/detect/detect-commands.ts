import { join, posix } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { messageOf } from '../../../base/problem.ts';
import { someOf } from '../../../base/text.ts';
import { askForNames } from '../../../checks/reports/ask-for-names.ts';
import { readText } from '../../../formats/encoding.ts';
import { findProgram } from '../../../platform/find-program.ts';
import { manifestText } from '../../../project/read/manifests.ts';
import { projectFiles } from '../../../project/read/project-files.ts';
import { pathsFor } from './check-paths.ts';
import { isWorkflow } from './ci-steps.ts';
import { ASIDE, isAtOrBelow, LANGUAGES, type Part, partsOf } from './project-parts.ts';
import { quotedPath } from './shell-words.ts';
import { type FoundCheck, KINDS, type Kind } from './toolchain.ts';

export interface ProjectCommands {
  setup?: string;
  /** In the order in which they should run. */
  checks: { name: string; run: string; fix?: string; paths?: string[] }[];
  /** All the checks of that kind, as one command. */
  test?: string;
  lint?: string;
  /** What the commands leave in the project, and git therefore has to ignore. */
  leaves: string[];
  keep: string[];
  notes: string[];
}

type PlacedCheck = FoundCheck & { folder: string; tool: string; paths?: string[] };

const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt', 'Cargo.toml', 'GNUmakefile', 'Makefile'];
const ADD_ONE = 'Add one under checks in .state/config.yaml.';
/** Fewer files of a language are most likely a script or two, unless the project is as small. */
const FEWEST_SOURCES = 3;

/** Reads the project's files and runs none of its commands. A command whose program is absent is left out, and named. */
export async function detectCommands(
  root: string,
  isInstalled = (program: string): boolean => findProgram(program) !== undefined,
): Promise<ProjectCommands> {
  const files = await projectFiles(root);
  const found = partsOf(root, files, isInstalled);
  const missing = (needs: string[] = []): string[] => [...new Set(needs)].filter((program) => !isInstalled(program));
  const parts = found
    .filter(({ needs }) => missing(needs).length === 0)
    .map((part) => ({ ...part, checks: part.checks.filter(({ needs }) => missing(needs).length === 0) }))
    .filter(({ folder, checks }) => folder === '.' || checks.length > 0);
  const unsorted: PlacedCheck[] = [];
  for (const part of parts) {
    const paths = await pathsFor(root, part, found, files);
    unsorted.push(...part.checks.map((check) => ({ ...placed(root, part, check), paths })));
  }
  const checks = KINDS.flatMap((kind) => unsorted.filter((check) => check.kind === kind));
  const joined = (kind: Kind): string | undefined => chain(checks.filter((check) => check.kind === kind));
  const pathsOf = (key: 'leaves' | 'keep'): string[] => [
    ...new Set(parts.flatMap((part) => (part[key] ?? []).map((path) => posix.join(part.folder, path)))),
  ];
  return {
    setup: chain(parts.flatMap(({ folder, setup }) => (setup ? [{ folder, run: setup }] : []))),
    checks: named(checks),
    test: joined('test'),
    lint: joined('lint'),
    leaves: pathsOf('leaves'),
    keep: pathsOf('keep'),
    notes: [
      ...MANIFESTS.flatMap((file) => unreadable(root, file)),
      ...files
        .filter((file) => isWorkflow(file) || file === 'pnpm-workspace.yaml')
        .flatMap((file) => invalidYaml(root, file)),
      ...found.flatMap((part) =>
        [...(part.notes ?? []), ...leftOut(part, missing)].map((note) =>
          part.folder === '.' ? note : `${part.folder}/: ${note}`,
        ),
      ),
      ...gaps(found, files),
    ],
  };
}

function placed(root: string, { folder: top, tool }: Part, check: FoundCheck): PlacedCheck {
  const folder = posix.join(top, check.member ?? '.');
  // A script's flags were chosen with the script in view.
  const run = check.kind === 'test' && tool !== 'node' ? askForNames(check.run, join(root, folder)) : check.run;
  return { ...check, run, folder, tool };
}

/** A kind's only check, or its first at the top, has the plain name, by which flows such as fix-lint call it. */
function named(checks: PlacedCheck[]): ProjectCommands['checks'] {
  const taken = new Set<string>();
  return checks.map(({ kind, folder, tool, label = tool, run, fix, paths }) => {
    const isOnly = checks.filter((check) => check.kind === kind).length === 1;
    const place =
      folder === '.' || isOnly ? kind : `${kind}-${posix.basename(folder).replace(/[^\p{L}\p{N}]+/gu, '-')}`;
    let name = taken.has(place) ? `${place}-${label}` : place;
    for (let number = 2; taken.has(name); number++) name = `${place}-${label}-${number}`;
    taken.add(name);
    return { name, run: within(folder, run), fix: fix && within(folder, fix), paths };
  });
}

function within(folder: string, command: string): string {
  return folder === '.' ? command : `cd ${quotedPath(folder)} && ${command}`;
}

/** Each command steps back out of its folder, because cmd.exe has no subshells. */
function chain(commands: { folder: string; run: string }[]): string | undefined {
  const lines = commands.map(({ folder, run }, index) => {
    const stays = folder === '.' || index === commands.length - 1;
    return within(folder, run) + (stays ? '' : ` && cd ${folder.replace(/[^/]+/g, '..')}`);
  });
  return lines.join(' && ') || undefined;
}

function leftOut({ needs = [], setup, checks }: Part, missing: (needs?: string[]) => string[]): string[] {
  const commands = [...(setup ? [{ run: setup, needs: [] }] : []), ...checks];
  const lost = commands.filter((one) => missing([...needs, ...(one.needs ?? [])]).length > 0);
  if (lost.length === 0) return [];
  const programs = missing([...needs, ...lost.flatMap((one) => one.needs ?? [])]);
  const quoted = lost.map(({ run }) => `\`${run}\``);
  return [
    `The PATH has no ${programs.join(' or ')}, so the config leaves out ${someOf(quoted, 5)}. ` +
      'Install what is missing, delete .state/config.yaml and run `taskbus init` again.',
  ];
}

/** Names the code for which no test was found. */
function gaps(parts: Part[], files: string[]): string[] {
  const tested = parts.filter(({ checks }) => checks.some(({ kind }) => kind === 'test'));
  if (tested.length === 0) return [`No test command was found. ${ADD_ONE}`];
  const sources = files.filter((file) => !ASIDE.test(file) && LANGUAGES.some(({ sources }) => sources.test(file)));
  // Nothing says which languages a Makefile or a script tests.
  const isOpaque = tested.some(({ tool }) => tool === 'make' || tool === 'ci');
  return LANGUAGES.flatMap(({ tool, name, sources: pattern }) => {
    const own = parts.filter((part) => part.tool === tool);
    const untested = own.filter((part) => !tested.includes(part) && part.folder !== '.').map(({ folder }) => folder);
    const loose = sources.filter(
      (file) =>
        pattern.test(file) &&
        !own.some((part) => (part.folder !== '.' || tested.includes(part)) && isAtOrBelow(file, part.folder)),
    );
    const counts = !isOpaque && (loose.length >= FEWEST_SOURCES || loose.length * FEWEST_SOURCES >= sources.length);
    const tops = counts ? loose.map((file) => (file.includes('/') ? (file.split('/', 1)[0] ?? '') : '.')) : [];
    const folders = [...new Set([...untested, ...tops])].map((folder) => `${folder}/`);
    return folders.length > 0 ? [`No test command was found for the ${name} in ${someOf(folders)}. ${ADD_ONE}`] : [];
  });
}

function unreadable(root: string, file: string): string[] {
  try {
    readText(join(root, file));
    return [];
  } catch (error) {
    return [`The commands may be incomplete: ${messageOf(error)}`];
  }
}

function invalidYaml(root: string, file: string): string[] {
  // GitLab allows a header before the jobs, as a document of its own.
  const [error] = parseAllDocuments(manifestText(root, file) ?? '').flatMap(({ errors }) => errors);
  if (!error) return [];
  return [`${file} cannot be read, so no commands were taken from it: ${error.message.split(/:?\n/, 1)[0]}`];
}
