import { isFields } from '../values.ts';
import type { JsonSource } from './source.ts';

/** A text and its formatting, so that inserted text looks like the rest. */
export interface TextStyle {
  text: string;
  lineEnd: string;
  /** One level of indentation. */
  step: string;
  /** Follows a colon, and a comma within a line. */
  gap: string;
  /** The file's encoding cannot hold every character. */
  asciiOnly: boolean;
}

/** `progress` changes often and is not meant for reading, so it is printed on one line to keep diffs short. */
export const ONE_LINE_KEY = 'progress';
const SHORT_LIST = 80;

export function styleOf({ text, root, encoding }: JsonSource): TextStyle {
  const head = text.slice(root, root + 4096);
  const outer = indentAt(text, root).length;
  return {
    text,
    lineEnd: /\r\n?|\n/.exec(text)?.[0] ?? '\n',
    step: /[\r\n]([ \t]+)["{]/.exec(head)?.[1]?.slice(outer) || '  ',
    gap: /":\S/.test(/":./.exec(head)?.[0] ?? '') ? '' : ' ',
    asciiOnly: encoding.name === 'windows-1252',
  };
}

/** The value as JSON, for a line that starts with `indent`; with no indent, all on one line. */
export function printValue(style: TextStyle, value: unknown, indent: string | undefined, key = ''): string {
  if (key === ONE_LINE_KEY || typeof value !== 'object' || value === null) return stringify(style, value);
  const inner = indent === undefined ? undefined : indent + style.step;
  const [open, close] = isFields(value) ? '{}' : '[]';
  const parts = Array.isArray(value)
    ? value.map((item) => printValue(style, item, inner))
    : Object.entries(value).flatMap(([name, item]) => (item === undefined ? [] : printEntry(style, name, item, inner)));
  const line = `${open}${parts.join(`,${style.gap}`)}${close}`;
  const isShortList = Array.isArray(value) && line.length <= SHORT_LIST && !value.some(isFields);
  if (inner === undefined || parts.length === 0 || isShortList) return line;
  return `${open}${parts.map((part) => style.lineEnd + inner + part).join(',')}${style.lineEnd}${indent}${close}`;
}

export function printEntry(style: TextStyle, key: string, value: unknown, indent: string | undefined): string {
  return `${stringify(style, key)}:${style.gap}${printValue(style, value, indent, key)}`;
}

/** The spaces before `offset`, if it is the first thing on its line. */
export function ownIndent(text: string, offset: number): string | undefined {
  let start = offset;
  while (/[^\S\r\n]/.test(text[start - 1] ?? '')) start--;
  return /[\r\n]/.test(text[start - 1] ?? '') ? text.slice(start, offset) : undefined;
}

/** The indentation of the line that holds `offset`. */
export function indentAt(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
}

function stringify(style: TextStyle, value: unknown): string {
  const json = JSON.stringify(value ?? null);
  if (!style.asciiOnly) return json;
  return json.replace(/[\u0080-\uffff]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
