import { createTwoFilesPatch } from 'diff';

const TIMEOUT_MS = 500;

/** Returns a unified diff of one file, for display. */
export function diffOf(path: string, before: string, after: string): string {
  const options = { context: 3, timeout: TIMEOUT_MS };
  const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, options);
  return patch?.replace(/^=+\n/, '') ?? 'The file was rewritten.';
}
