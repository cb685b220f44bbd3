import { closeSync, fdatasyncSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, fileFailure, readIfPresent, surviveFileSizeLimit } from './files.ts';

/** Appends values, a line each. `sync` waits until they are on the disk. */
export function appendLines(path: string, values: readonly unknown[], { sync = false } = {}): void {
  surviveFileSizeLimit();
  let descriptor: number | undefined;
  try {
    descriptor = openToAppend(path);
    const lines = values.map((value) => `${JSON.stringify(value)}\n`).join('');
    writeFileSync(descriptor, endsMidLine(descriptor) ? `\n${lines}` : lines);
    if (sync) fdatasyncSync(descriptor);
  } catch (error) {
    throw fileFailure(path, 'written', error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The objects in a file that `appendLines` wrote, less any line that a crash cut short. */
export function readLines<T>(path: string): T[] {
  const lines = readIfPresent(path)?.toString().split('\n') ?? [];
  return lines.flatMap((line) => parseLine<T>(line) ?? []);
}

export function parseLine<T>(line: string): T | undefined {
  const text = line.trim();
  if (!text.startsWith('{')) return undefined;
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

function openToAppend(path: string): number {
  try {
    return openSync(path, 'a+');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'a+');
  }
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
