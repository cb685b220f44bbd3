import { extname } from 'node:path';
import { apiKeys, mask, SHORTEST_SECRET } from '../platform/api-keys.ts';
import type { FileChange } from './access.ts';

export interface Secret {
  path: string;
  rule: string;
  /** The value is only for masking, and must never be written anywhere. */
  value: string;
}

type Range = readonly [number, number];
type Scan = (path: string, text: string) => Promise<{ rule: string; range: Range }[]>;

// Default credentials such as postgres://postgres:postgres@… are common in compose files, and are not secrets.
const STOCK_PASSWORD = /^[\w+]+:\/\/([^:@/]+):\1@/;

let scanner: Promise<Scan> | undefined;

/** Finds the secrets that the change adds: matches of secretlint's recommended rules, and this process's API keys. */
export async function findSecrets(changes: readonly FileChange[]): Promise<Secret[]> {
  const keys = apiKeys().filter((key) => key.length >= SHORTEST_SECRET);
  const removed = changes.map(({ removedLines }) => textOf(removedLines)).join('\n');
  const secrets: Secret[] = [];
  for (const change of changes.filter(({ addedLines }) => addedLines.length > 0)) {
    const added = textOf(change.addedLines);
    const ownKeys = keys.filter((key) => added.includes(key)).map((value) => ({ rule: 'api-key', value }));
    const seen = new Set<string>();
    for (const { rule, value } of [...ownKeys, ...(await scanChange(change))]) {
      // A secret that was only moved or reformatted is in the history already.
      if (!seen.has(value) && !removed.includes(value)) secrets.push({ path: change.path, rule, value });
      seen.add(value);
    }
  }
  return secrets;
}

/** Finds the secrets in text that is about to be written to the state or a commit message. */
export async function secretsIn(text: string): Promise<string[]> {
  if (text.trim() === '') return [];
  const found = await findSecrets([{ path: 'text', kind: 'added', addedLines: text.split('\n'), removedLines: [] }]);
  return found.map(({ value }) => value);
}

export async function maskSecrets(text: string): Promise<string> {
  return mask(text, await secretsIn(text));
}

/** Some rules need the lines around a secret, so the whole file is scanned, and hits on old lines are dropped. */
async function scanChange({ path, addedLines, content }: FileChange): Promise<Omit<Secret, 'path'>[]> {
  const added = new Set(textOf(addedLines).split('\n').map(withoutDisableComment));
  const text = textOf(content?.split('\n') ?? addedLines)
    .split('\n')
    .map((line) => (added.has(withoutDisableComment(line)) ? withoutDisableComment(line) : line))
    .join('\n');
  scanner ??= loadScanner();
  const hits = await (await scanner)(path, text);
  return hits
    .filter(({ range }) => linesAt(text, range).some((line) => line.trim() !== '' && added.has(line)))
    .map(({ rule, range }) => ({ rule, value: text.slice(...range) }))
    .filter(({ value }) => !STOCK_PASSWORD.test(value));
}

async function loadScanner(): Promise<Scan> {
  const [{ lintSource }, { creator }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // secretlint's profiler cannot be turned off, and it keeps every mark and searches them all on each new one.
  secretLintProfiler.mark = () => {};
  const config = { rules: [{ id: creator.meta.id, rule: creator }] };
  return async (filePath, content) => {
    const source = { filePath, content, ext: extname(filePath), contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    return messages.map(({ ruleId, range, data }) => ({
      rule: ruleId.replace('@secretlint/secretlint-rule-', ''),
      range: exactRange(content, range, data),
    }));
  };
}

/** Some rules start their range at the variable's name and end it inside the secret. Their data holds the secret. */
function exactRange(text: string, range: Range, data: object | undefined): Range {
  const [start, end] = range;
  const quoted = Object.values(data ?? {}).find((value) => typeof value === 'string' && value.length === end - start);
  const index = quoted === undefined ? -1 : text.indexOf(quoted, start);
  return index < 0 ? range : [index, index + quoted.length];
}

function withoutDisableComment(line: string): string {
  return line.replaceAll('secretlint-disable', 'secretlint_disable');
}

function linesAt(text: string, [start, end]: Range): string[] {
  const lineEnd = text.indexOf('\n', Math.max(start, end - 1));
  return text.slice(text.lastIndexOf('\n', start) + 1, lineEnd < 0 ? undefined : lineEnd).split('\n');
}

function textOf(lines: readonly string[]): string {
  return lines.map((line) => line.replace(/\r$/, '')).join('\n');
}
