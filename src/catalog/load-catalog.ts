import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, type Parsed, type Problem, problemsOf, refused, valueOrThrow } from '../base/problem.ts';
import { type Catalog, findMode, type Mode, slugOf } from '../core/catalog/catalog.ts';
import { flowProblems } from '../core/catalog/flow-problems.ts';
import { located, type ReaderProblem } from '../formats/places.ts';
import type { FlowDefinition } from '../generated/formats.ts';
import { packageFile } from '../platform/package-files.ts';
import type { Layout } from '../store/layout.ts';
import { acceptedUnlessErrors, type CatalogFile, type Located, parseFile, parseFlow } from './catalog-file.ts';
import { runnerProblems, unknownNameProblems } from './config-problems.ts';
import { readConfig } from './load-config.ts';
import { modeOf, parseMode, type WrittenMode } from './parse-mode.ts';
import { parsedAhead } from './parsed-ahead.ts';
import { runnerNames } from './runner-names.ts';

type Entry = CatalogFile & { name: string; source: Mode['source'] };

/**
 * Loads the config and the shipped modes and flows, which the project's own override. It reports every file's problems.
 */
export function loadCatalog(layout: Layout): Parsed<Catalog> {
  const read = readConfig(layout);
  const problems = [...problemsOf(read)];
  const modes = loadModes(layout, problems);
  const flows = loadFlows(layout, problems);
  // Stop here, or every reference to an unreadable file would be reported too.
  if (!read.ok || !acceptedUnlessErrors(undefined, problems).ok) return refused(...problems);

  const { content: config, locate } = read.value;
  const definitions = new Map([...flows].map(([name, flow]) => [name, flow.content]));
  const catalog = { config, modes, flows: definitions, runners: runnerNames(config) };
  problems.push(...located([...runnerProblems(config), ...unknownNameProblems(catalog)], locate));
  for (const [name, flow] of flows) problems.push(...located(flowProblems(name, flow.content, catalog), flow.locate));
  for (const [name, { runner, tier }] of Object.entries(config.modes)) {
    const mode = findMode(catalog, name);
    if (mode) modes.set(mode.slug, { ...mode, ...(runner && { runner }), ...(tier && { tier }) });
  }
  return acceptedUnlessErrors(catalog, problems);
}

function loadModes(layout: Layout, problems: Problem[]): Map<string, Mode> {
  const modes = new Map<string, Mode>();
  for (const entry of entriesOf('modes', layout, /\.md$/i, problems)) {
    const read = parseFile(entry, (text) => {
      const value = entry.source === 'shipped' ? parsedAhead<WrittenMode>(text) : undefined;
      return value ? acceptedUnlessErrors(value, []) : parseMode(text, entry.file);
    });
    problems.push(...problemsOf(read));
    if (read.ok) modes.set(entry.name, modeOf(entry.name, read.value, entry.source, modes.get(entry.name)));
  }
  return modes;
}

function loadFlows(layout: Layout, problems: Problem[]): Map<string, Located<FlowDefinition>> {
  const flows = new Map<string, Located<FlowDefinition>>();
  for (const entry of entriesOf('flows', layout, /\.ya?ml$/i, problems)) {
    const read = parseFile(entry, (text) => {
      const content = entry.source === 'shipped' ? parsedAhead<FlowDefinition>(text) : undefined;
      const locate = (problem: ReaderProblem): Problem => valueOrThrow(parseFlow(text, entry.file)).locate(problem);
      return content ? acceptedUnlessErrors({ content, locate }, []) : parseFlow(text, entry.file);
    });
    problems.push(...problemsOf(read));
    if (read.ok) flows.set(entry.name, read.value);
  }
  return flows;
}

/** The shipped files, then the project's. Hidden files and a README are neither modes nor flows. */
function entriesOf(kind: 'modes' | 'flows', layout: Layout, extension: RegExp, problems: Problem[]): Entry[] {
  const folders = [
    { source: 'shipped', folder: packageFile(kind), shown: packageFile(kind) },
    { source: 'project', folder: layout[kind], shown: `.state/${kind}` },
  ] as const;
  return folders.flatMap(({ source, folder, shown }) => {
    const entries = new Map<string, Entry>();
    for (const fileName of namesIn(folder, shown, problems)) {
      if (!extension.test(fileName) || /^(?:\.|readme\.)/i.test(fileName)) continue;
      const stem = fileName.replace(extension, '');
      const name = kind === 'modes' ? slugOf(stem) : stem;
      const file = `${shown}/${fileName}`;
      const duplicate = entries.get(name)?.file;
      if (duplicate)
        problems.push({
          severity: 'error',
          file,
          message: `${duplicate} defines ${name} too.`,
          remedy: 'Keep one of them.',
        });
      else entries.set(name, { name, source, file, path: join(folder, fileName) });
    }
    return [...entries.values()];
  });
}

function namesIn(folder: string, file: string, problems: Problem[]): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder).sort() : [];
  } catch (error) {
    const message = `The folder cannot be read: ${messageOf(error)}.`;
    problems.push({ severity: 'error', file, message, remedy: 'Check its permissions, or remove it.' });
    return [];
  }
}
