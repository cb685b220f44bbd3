import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { LIMITS } from '../../base/limits.ts';
import { valueOrThrow } from '../../base/problem.ts';
import { decode, looseText } from '../../formats/encoding.ts';

type Reader = (text: string) => string[];

const READERS: [name: RegExp, read: Reader][] = [
  [/^package\.json$/, (text) => keysUnder(parseJson(text), /^(dev|peer|optional)?dependencies$/i)],
  [/^composer\.json$/, (text) => keysUnder(parseJson(text), /^require(-dev)?$/).filter((name) => name.includes('/'))],
  [/^pyproject\.toml$/, inPyproject],
  [/^requirements.*\.txt$/, (text) => text.split('\n').flatMap(requirementName)],
  [/^Cargo\.toml$/, inCargo],
  [/^go\.mod$/, inGoModule],
  [/^Gemfile$/, (text) => captures(text, /^\s*gem[\s(]+["']([^"']+)/gm)],
];

export function isManifest(path: string): boolean {
  return readerOf(path) !== undefined;
}

/** The packages that a manifest asks for itself. Throws if it cannot be read. */
export function dependenciesIn(path: string, bytes: Buffer): string[] {
  // PowerShell's `pip freeze >` writes UTF-16.
  const { text } = valueOrThrow(decode(bytes, path, LIMITS.fileBytes));
  return [...new Set(readerOf(path)?.(text.replace(/\r\n?/g, '\n')))];
}

function readerOf(path: string): Reader | undefined {
  return READERS.find(([name]) => name.test(posix.basename(path)))?.[1];
}

function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error('It is not valid JSON.');
  return value;
}

function inPyproject(text: string): string[] {
  const document = parseToml(text);
  const at = (...keys: string[]): unknown => keys.reduce<unknown>((value, key) => Object(value)[key], document);
  const groups = [at('project', 'optional-dependencies'), at('dependency-groups')].flatMap(valuesOf);
  const requirements = [at('project', 'dependencies'), ...groups].flat().filter((line) => typeof line === 'string');
  const poetry = [at('tool', 'poetry'), ...valuesOf(at('tool', 'poetry', 'group'))].flatMap((table) =>
    keysUnder(table, /^(dev-)?dependencies$/),
  );
  return [...requirements.flatMap(requirementName), ...poetry.filter((name) => name !== 'python')];
}

/** Options, paths and bare URLs name no package. */
function requirementName(line: string): string[] {
  return captures(line.trim(), /^([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~;@#\\])/gi);
}

function inCargo(text: string): string[] {
  const document = parseToml(text);
  return [document, document.workspace, ...valuesOf(document.target)].flatMap((table) =>
    keysUnder(table, /^(dev-|build-)?dependencies$/),
  );
}

function inGoModule(text: string): string[] {
  const lines = [...captures(text, /^require\s*\(([^)]*)\)/gm), ...captures(text, /^require[ \t]+([^(\n]+)$/gm)];
  return captures(lines.join('\n'), /^\s*([^\s/]\S*)[ \t]+v\d\S*(?!.*\/\/ indirect)/gm);
}

function keysUnder(table: unknown, section: RegExp): string[] {
  return Object.entries(Object(table)).flatMap(([key, value]) => (section.test(key) ? Object.keys(Object(value)) : []));
}

function valuesOf(table: unknown): unknown[] {
  return Object.values(Object(table));
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, captured]) => captured ?? []);
}

/** A manifest's text. Detection is a guess, so one that cannot be read counts as absent. */
export function manifestText(folder: string, file: string): string | undefined {
  try {
    return looseText(readFileSync(join(folder, file))).replace(/^\ufeff/, '');
  } catch {
    return undefined;
  }
}
