import assert from 'node:assert/strict';
import { formatProblem } from '../../src/base/problem.ts';

export const bytesOf = (content) =>
  Buffer.isBuffer(content)
    ? content
    : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content, null, 2));

export function accepted(parsed) {
  assert.ok(parsed.ok, parsed.problems?.map(formatProblem).join('\n'));
  return parsed.value;
}

/** Asserts that the first error is at `place` (such as `a.json:3:7`), has a remedy, and says what is expected. */
export function assertRefused(parsed, place, expected) {
  assert.equal(parsed.ok, false, `accepted, where ${expected} was expected`);
  const problem = parsed.problems.find(({ severity }) => severity === 'error');
  assert.match(formatProblem(problem), expected);
  assert.equal(formatProblem(problem).split('  ')[0], place);
  assert.ok(problem.remedy);
}

/** The ways in which editors, shells and agents save one and the same JSON text. */
export const SAVED_AS = {
  'plain UTF-8': (text) => Buffer.from(text),
  'a byte-order mark': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'UTF-16 with no mark': (text) => Buffer.from(text, 'utf16le'),
  'Windows-1252': (text) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1'),
  'a fence': (text) => Buffer.from(`\`\`\`json\n${text}\n\`\`\`\n`),
  'a fence amid prose': (text) => Buffer.from(`Here it is:\n\n\`\`\`\n${text}\n\`\`\`\nThat's all.`),
  'no-break spaces': (text) => Buffer.from(text.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length))),
};
