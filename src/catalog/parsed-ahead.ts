import { readIfPresent } from '../platform/files.ts';
import { packageFile } from '../platform/package-files.ts';

export const PARSED_AHEAD_FILE = packageFile('dist', 'shipped.json');

let byText: Map<string, unknown> | undefined;

/**
 * Returns the build's parse of a shipped mode or flow with exactly this text. Parsing all their YAML at run time would
 * take longer than the rest of a command.
 */
export function parsedAhead<T>(text: string): T | undefined {
  byText ??= new Map(JSON.parse(readIfPresent(PARSED_AHEAD_FILE)?.toString() ?? '[]'));
  return structuredClone(byText.get(text)) as T | undefined;
}
