import type { Command } from 'commander';
import type { Layout } from '../store/layout.ts';
import { findProject } from '../store/layout.ts';
import { harmless, paint, print, printJson } from './output.ts';

/** What every command is given besides its own arguments. */
export interface Call {
  folder: string;
  json: boolean;
  project(): Layout;
  /** Whether a person is at a terminal to be asked. */
  mayPrompt(): boolean;
  /** Prints the value as JSON, or else as text. */
  show<T>(
    value: T,
    asText: (value: T) => string | readonly string[] | Promise<string | readonly string[]>,
  ): Promise<void>;
}

export function callOf(command: Command): Call {
  const { C: folder = '.', json = false } = command.optsWithGlobals<{ C?: string; json?: boolean }>();
  return {
    folder,
    json,
    project: () => findProject(folder),
    mayPrompt: () => !json && process.stdin.isTTY && process.stdout.isTTY,
    async show(value, asText) {
      if (json) return printJson(value);
      print(await asText(harmless(value)));
      const { notes = [] } = value as { notes?: string[] };
      print(harmless(notes).map(paint.yellow));
    },
  };
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** For an option that may be repeated, or given a list with commas. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

/** For `--budget`. An empty value is no amount, and must not pass for zero. */
export function dollarsIn(value: string): number {
  return Number(value.replace('$', '') || Number.NaN);
}
