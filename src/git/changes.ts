import type { FileChange } from '../checks/access.ts';
import { gitBytes, gitList } from './git.ts';
import { inProject } from './paths.ts';
import type { Repository } from './repository.ts';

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
const DIFF_TREE = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];

/** Caches the last diff, because a change is read when its attempt ends and again when it lands. */
let lastRead: { pair: string; found: Difference[] } | undefined;

export async function differences({ top }: Repository, from: string, to: string): Promise<Difference[]> {
  if (lastRead?.pair === `${from} ${to}`) return [...lastRead.found];
  return parseRaw(await gitList(top, [...DIFF_TREE, from, to]));
}

/** Reads the changed lines, with paths relative to the project. `--text` stops an attribute from hiding any. */
export async function readChanges(repository: Repository, from: string, to: string): Promise<FileChange[]> {
  const output = (await gitBytes(repository.top, [...DIFF_TREE, '-p', '-U0', '--text', from, to])).toString();
  if (output === '') return [];
  const border = output.indexOf('\0\0');
  const patches = splitPatches(output.slice(border + 2));
  const found = parseRaw(output.slice(0, border).split('\0'));
  if (/^[0-9a-f]{80,}$/.test(from + to)) lastRead = { pair: `${from} ${to}`, found };
  const modified = found.filter(({ kind, mode }) => kind === 'modified' && mode !== SUBMODULE_MODE);
  const contents = await readTexts(repository, modified);
  return found.map(({ path, kind }, index) => {
    const patch = patches[index] ?? '';
    const hunks = patch.includes('\0') ? [] : patch.split(/\n@@ .*/).slice(1);
    const lines = hunks.flatMap((hunk) => hunk.replace(/\ndiff --git [\s\S]*/, '').split(/\r?\n/));
    const signed = (sign: string) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    const [addedLines, removedLines] = [signed('+'), signed('-')];
    return { path: inProject(repository, path), kind, addedLines, removedLines, content: contents.get(path) };
  });
}

/** Returns the entries' contents by path. It leaves out binary files, and those longer than `longest`. */
export async function readTexts(
  { top }: Repository,
  entries: readonly TreeEntry[],
  longest = LONGEST_TEXT,
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (entries.length === 0) return texts;
  const input = entries.map(({ id }) => `${id}\n`).join('');
  const output = await gitBytes(top, ['cat-file', '--batch=%(objectsize)'], { input });
  let at = 0;
  for (const { path } of entries) {
    const start = output.indexOf('\n', at) + 1;
    const content = output.subarray(start, start + Number(output.toString('ascii', at, start)));
    if (content.length <= longest && !content.includes(0)) texts.set(path, content.toString());
    at = start + content.length + 1;
  }
  return texts;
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
