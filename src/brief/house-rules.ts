import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { accepted, type Problem, problemsOf } from '../base/problem.ts';
import { parseFile } from '../catalog/catalog-file.ts';

const FILES = ['AGENTS.md', 'CLAUDE.md'];

/** Reads the repository's instructions to agents. One file is often a link to the other, and is then given once. */
export function houseRules(folder: string, report: (problem: Problem) => void): string {
  const texts = new Map<string, string>();
  for (const file of FILES.toReversed()) {
    const path = join(folder, file);
    if (!lstatSync(path, { throwIfNoEntry: false })) continue;
    const read = parseFile({ path, file }, (text) => accepted(text.trim()));
    for (const problem of problemsOf(read)) report(problem);
    if (read.ok && read.value !== '') texts.set(read.value, file);
  }
  return [...texts]
    .reverse()
    .map(([text, name]) => `From ${name}:\n\n${text}`)
    .join('\n\n');
}
