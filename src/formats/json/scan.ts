// Finds places in JSON with comments. It builds no tree and no strings, which keeps a plan of megabytes quick.
import { LIMITS } from '../../base/limits.ts';

/** An entry of an object or an item of a list, as offsets into the text. */
export interface Member {
  /** Empty in a list. */
  key: string;
  start: number;
  keyEnd: number;
  valueStart: number;
  end: number;
  comma: number | undefined;
}

export interface Container {
  open: number;
  close: number;
  members: Member[];
}

export interface Prescan {
  /** The value's text, with spaces for what JSON.parse would refuse: comments, trailing commas, odd spaces. */
  strict: string;
  /** The number of keys in the text, including duplicates. */
  keys: number;
  /** The offset at which nesting exceeds the limit and the scan stopped. */
  tooDeep?: number;
}

const [QUOTE, COMMA, SLASH, COLON, BACKSLASH] = [0x22, 0x2c, 0x2f, 0x3a, 0x5c] as const;
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d] as const;
const BLANK = /\s+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\//y;
/** Matches up to the next bracket, comment or escape. The bound keeps the regex engine's stack small. */
const PLAIN_RUN = /[^"[\]{}/]*(?:"[^"\\]*"[^"[\]{}/]*){0,100}/y;
const BARE_WORD = /[^\s,\]}/]*/y;

/** Scans text that may not be valid JSON, in one pass. */
export function prescan(text: string): Prescan {
  let strict = '';
  let copied = 0;
  let keys = 0;
  let depth = 0;
  let previous = 0;
  let comma = -1;
  const blanks: [number, number][] = [];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 0x20) continue;
    if (code === QUOTE) at = stringEnd(text, at) - 1;
    else if (code === COLON) keys++;
    else if (code === COMMA) comma = previous === OPEN_LIST || previous === OPEN_OBJECT ? -1 : at;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (++depth > LIMITS.nesting) return { strict, keys, tooDeep: at };
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      depth--;
      if (previous === COMMA && comma >= 0) blanks.push([comma, comma + 1]);
    } else if (code === SLASH || code > 0x7f) {
      const end = skipBlank(text, at);
      // Neither a comment nor a space, so this is not JSON.
      if (end === at) break;
      blanks.push([at, end]);
      at = end - 1;
      continue;
    }
    previous = code;
  }
  for (const [start, end] of blanks.sort((a, b) => a[0] - b[0])) {
    strict += text.slice(copied, start) + ' '.repeat(end - start);
    copied = end;
  }
  return { strict: strict + text.slice(copied), keys };
}

/**
 * The members of the object or list that opens at `open`. The text must be valid.
 * With `lastKey`, the scan stops at the start of that key's value, and what lies beyond is not known.
 */
export function containerAt(text: string, open: number, lastKey?: string): Container {
  const keyed = text[open] === '{';
  const members: Member[] = [];
  let at = skipBlank(text, open + 1);
  while (at < text.length && text[at] !== '}' && text[at] !== ']') {
    const start = at;
    const keyEnd = keyed ? stringEnd(text, start) : start;
    const key = keyed ? (JSON.parse(text.slice(start, keyEnd)) as string) : '';
    const valueStart = keyed ? skipBlank(text, skipBlank(text, keyEnd) + 1) : start;
    const end = key === lastKey ? text.length : valueEnd(text, valueStart);
    at = skipBlank(text, end);
    const comma = text[at] === ',' ? at : undefined;
    if (comma !== undefined) at = skipBlank(text, at + 1);
    members.push({ key, start, keyEnd, valueStart, end, comma });
  }
  return { open, close: at, members };
}

/** The value that starts at `start`. The text must be valid. */
export function valueAt(text: string, start: number): unknown {
  return JSON.parse(prescan(text.slice(start, valueEnd(text, start))).strict);
}

/** The first offset from `at` that is neither a space nor in a comment. */
export function skipBlank(text: string, at: number): number {
  let end = at;
  for (BLANK.lastIndex = at; BLANK.test(text); ) end = BLANK.lastIndex;
  return end;
}

function valueEnd(text: string, start: number): number {
  if (text[start] === '"') return stringEnd(text, start);
  if (text[start] !== '{' && text[start] !== '[') {
    BARE_WORD.lastIndex = start;
    BARE_WORD.test(text);
    return BARE_WORD.lastIndex;
  }
  let depth = 1;
  let at = start + 1;
  while (depth > 0 && at < text.length) {
    PLAIN_RUN.lastIndex = at;
    PLAIN_RUN.test(text);
    at = PLAIN_RUN.lastIndex + 1;
    const code = text.charCodeAt(at - 1);
    if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else at = code === QUOTE ? stringEnd(text, at - 1) : Math.max(at, skipBlank(text, at - 1));
  }
  return at;
}

function stringEnd(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote + 1;
  }
  return text.length;
}
