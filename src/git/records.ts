import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeDurably } from '../platform/files.ts';
import { layoutOf } from '../store/layout.ts';
import type { Repository } from './repository.ts';

/** Where landings keep what a restart needs. */
export function runFile({ root }: Repository, ...parts: string[]): string {
  return join(layoutOf(root).run, 'git', ...parts);
}

/** Only taskbus writes these, and always whole, so one that cannot be read counts as absent. */
export function readRecord<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeRecord(file: string, value: unknown): void {
  writeDurably(file, JSON.stringify(value));
}
