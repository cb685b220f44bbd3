import { createTwoFilesPatch } from 'diff';

const TIMEOUT_MS = 500;

/** A unified diff of one file, for a person to read. */
export function diffOf(path: string, before: string, after: string): string {
  const options = { context: 3, timeout: TIMEOUT_MS };
  const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, options);
  return patch?.replace(/^=+\n/, '') ?? 'The file was rewritten.';
}
