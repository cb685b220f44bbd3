import { join } from 'node:path';
import { LIMITS } from '../core/limits.ts';
import { valueOrThrow } from '../core/problem.ts';
import { readIfPresent } from '../platform/files.ts';
import { decode } from '../store/text/encoding.ts';

const FILES = ['AGENTS.md', 'CLAUDE.md'];

/** The repository's instructions to agents. One is often a link to the other, and is then given once. */
export function houseRules(folder: string): string {
  const texts = new Map<string, string>();
  for (const name of FILES.toReversed()) {
    const text = textOf(join(folder, name));
    if (text !== '') texts.set(text, name);
  }
  return [...texts]
    .reverse()
    .map(([text, name]) => `From ${name}:\n\n${text}`)
    .join('\n\n');
}

function textOf(path: string): string {
  try {
    const bytes = readIfPresent(path, LIMITS.fileBytes);
    return bytes ? valueOrThrow(decode(bytes, path, LIMITS.fileBytes)).text.trim() : '';
  } catch {
    return '';
  }
}
