import { StringDecoder } from 'node:string_decoder';
import { LIMITS } from '../base/limits.ts';
import type { FileChange } from '../checks/access.ts';
import { git, gitBytes, gitList, literal } from './git.ts';
import { inProject } from './paths.ts';
import type { Repository } from './repository.ts';
import { blobPieces, sizeIn } from './stream.ts';

export interface TreeEntry {
  path: string;
  /** All zeros for a path that is absent. */
  mode: string;
  id: string;
}

/** One path that differs between two trees. The entry is the later side. */
export interface Difference extends TreeEntry {
  kind: FileChange['kind'];
  before: TreeEntry;
}

export const SUBMODULE_MODE = '160000';
const LONGEST_TEXT = 200_000;
/** This is longer than any secret, so each one is whole in some passage. */
const OVERLAP_CHARACTERS = 16_000;
/** Windows limits a command line to 32,000 characters. */
const PATHS_AT_ONCE = 100;
const DIFF_TREE = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];

/** Caches the last diff, because a change is read when its attempt ends and again when it lands. */
let lastRead: { pair: string; found: Difference[] } | undefined;

export async function differences({ top }: Repository, from: string, to: string): Promise<Difference[]> {
  if (from === to) return [];
  if (lastRead?.pair === `${from} ${to}`) return [...lastRead.found];
  const found = parseRaw(await gitList(top, [...DIFF_TREE, from, to]));
  if (/^[0-9a-f]{80,}$/.test(from + to)) lastRead = { pair: `${from} ${to}`, found };
  return [...found];
}

/**
 * Reads the changed lines, with paths relative to the project. A file that is too large for that has no lines, and is
 * marked `uncompared`: read it with `passagesOf`.
 */
export async function readChanges(repository: Repository, from: string, to: string): Promise<FileChange[]> {
  const found = await differences(repository, from, to);
  if (found.length === 0) return [];
  const sizeOf = await sizesOf(repository, found);
  const compared = smallest(found, sizeOf);
  const modified = [...compared].filter(
    (one) => one.kind === 'modified' && one.mode !== SUBMODULE_MODE && sizeOf(one) <= LONGEST_TEXT,
  );
  const paths = compared.size === found.length ? undefined : [...compared].map(({ path }) => path);
  const [patches, contents] = await Promise.all([
    readPatches(repository, from, to, paths),
    readTexts(repository, modified),
  ]);
  let lines = 0;
  for (const one of compared) {
    lines += lineCount(patches.get(one.path) ?? '');
    if (lines > LIMITS.comparedLines) compared.delete(one);
  }
  return found.map((one) => {
    const { path, kind, id, before } = one;
    const change = { path: inProject(repository, path), kind };
    if (compared.has(one)) return { ...change, ...linesIn(patches.get(path) ?? ''), content: contents.get(path) };
    const uncompared = { bytes: sizeOf(one), id, oldId: isBlob(before) ? before.id : undefined };
    return { ...change, addedLines: [], removedLines: [], uncompared };
  });
}

/** The changed files that are too large to show, on either side. */
export async function largeFiles(repository: Repository, from: string, to: string): Promise<string[]> {
  const found = await differences(repository, from, to);
  const sizeOf = await sizesOf(repository, found);
  const large = found.filter((one) => Math.max(sizeOf(one), sizeOf(one.before)) > LIMITS.unnamedFileBytes);
  return large.slice(0, PATHS_AT_ONCE).map(({ path }) => path);
}

/** Returns the entries' contents by path. It leaves out binary files, and those longer than `longest`. */
export async function readTexts(
  { top }: Repository,
  entries: readonly TreeEntry[],
  longest = LONGEST_TEXT,
): Promise<Map<string, string>> {
  const pieces = entries.map((): Buffer[] | undefined => []);
  for await (const { index, size, piece } of blobPieces(
    top,
    entries.map(({ id }) => id),
  )) {
    if (size > Math.min(longest, LIMITS.landedFileBytes) || piece.includes(0)) pieces[index] = undefined;
    pieces[index]?.push(piece);
  }
  return new Map(
    entries.flatMap(({ path }, index) => (pieces[index] ? [[path, Buffer.concat(pieces[index]).toString()]] : [])),
  );
}

/** Yields the text of blobs of any size, in passages that overlap. A blob counts as binary from its first NUL on. */
export async function* passagesOf(
  { top }: Repository,
  ids: readonly string[],
): AsyncGenerator<{ index: number; text: string }> {
  let blob = { index: -1, decoder: new StringDecoder(), overlap: '', isBinary: false };
  for await (const { index, piece } of blobPieces(top, ids)) {
    if (index !== blob.index) blob = { index, decoder: new StringDecoder(), overlap: '', isBinary: false };
    blob.isBinary ||= piece.includes(0);
    if (blob.isBinary) continue;
    const text = blob.overlap + blob.decoder.write(piece);
    blob.overlap = text.slice(-OVERLAP_CHARACTERS);
    yield { index, text };
  }
}

async function sizesOf({ top }: Repository, found: readonly Difference[]): Promise<(entry: TreeEntry) => number> {
  const ids = found
    .flatMap((one) => [one, one.before])
    .filter(isBlob)
    .map(({ id }) => id);
  const input = ids.map((id) => `${id}\n`).join('');
  const lines = (await git(top, ['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n');
  const sizes = new Map(ids.map((id, index) => [id, sizeIn(lines[index] ?? '')]));
  return ({ id }) => sizes.get(id) ?? 0;
}

function isBlob({ mode }: TreeEntry): boolean {
  return mode !== SUBMODULE_MODE && !/^0+$/.test(mode);
}

/** The files whose lines can be held in memory together. */
function smallest(found: readonly Difference[], sizeOf: (entry: TreeEntry) => number): Set<Difference> {
  const larger = (one: Difference): number => Math.max(sizeOf(one), sizeOf(one.before));
  let total = 0;
  return new Set(
    found
      .toSorted((a, b) => larger(a) - larger(b))
      .filter((one) => {
        total += sizeOf(one) + sizeOf(one.before);
        return larger(one) <= LIMITS.comparedFileBytes && total <= LIMITS.comparedBytes;
      }),
  );
}

/** Reads the patches of `paths`, or of all. `--text` stops an attribute from hiding any line. */
async function readPatches(
  { top }: Repository,
  from: string,
  to: string,
  paths: readonly string[] | undefined,
): Promise<Map<string, string>> {
  const patches = new Map<string, string>();
  for (let at = 0; at < (paths?.length ?? 1); at += PATHS_AT_ONCE) {
    const specs = paths?.slice(at, at + PATHS_AT_ONCE).map(literal) ?? [];
    const output = (await gitBytes(top, [...DIFF_TREE, '-p', '-U0', '--text', from, to, '--', ...specs])).toString();
    const border = output.indexOf('\0\0');
    const texts = splitPatches(output.slice(border + 2));
    for (const [index, { path }] of parseRaw(output.slice(0, border).split('\0')).entries())
      patches.set(path, texts[index] ?? '');
  }
  return patches;
}

function lineCount(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function linesIn(patch: string): Pick<FileChange, 'addedLines' | 'removedLines'> {
  const [addedLines, removedLines]: [string[], string[]] = [[], []];
  for (const hunk of patch.includes('\0') ? [] : patch.split(/\n@@ .*/).slice(1)) {
    for (const [, sign, line = ''] of hunk.replace(/\ndiff --git [\s\S]*/, '').matchAll(/\n([+-])([^\n]*)/g))
      (sign === '+' ? addedLines : removedLines).push(line.endsWith('\r') ? line.slice(0, -1) : line);
  }
  return { addedLines, removedLines };
}

function parseRaw(fields: readonly string[]): Difference[] {
  const found: Difference[] = [];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [oldMode = '', mode = '', oldId = '', id = '', status] = (fields[index] ?? '').slice(1).split(' ');
    const path = fields[index + 1] ?? '';
    const kind = status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified';
    found.push({ path, mode, id, kind, before: { path, mode: oldMode, id: oldId } });
  }
  return found;
}

/** Returns one patch per path. git prints two under the same heading when a file becomes a link. */
function splitPatches(text: string): string[] {
  const patches = new Map<string, string>();
  for (const patch of text.split(/(?<=\n)(?=diff --git )/)) {
    const heading = patch.slice(0, patch.indexOf('\n'));
    patches.set(heading, (patches.get(heading) ?? '') + patch);
  }
  return [...patches.values()];
}
