import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../base/limits.ts';
import { accepted, type Parsed, type Problem, refused, valueOrThrow } from '../base/problem.ts';
import { readIfPresent } from '../platform/files.ts';
import { packageFile } from '../platform/package-files.ts';
import { placerOf } from './places.ts';

export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';
  bom: boolean;
}

export interface Decoded {
  /** Without the byte-order mark. */
  text: string;
  encoding: Encoding;
}

interface Libraries {
  jschardet: typeof import('jschardet');
  'iconv-lite': typeof import('iconv-lite');
}

const BOM = '\ufeff';
const SAVE_AS_UTF8 = 'Save the file as UTF-8.';
/** jschardet guesses badly on short text unless its choice is limited. */
const CANDIDATES = { detectEncodings: ['utf-16', 'utf-16le', 'utf-16be', 'windows-1252'] };

/** Returns undefined only if the file does not exist. If it cannot be read, throws a TaskbusError that names it. */
export function readText(path: string): string | undefined {
  const bytes = readIfPresent(path, LIMITS.fileBytes);
  return bytes && valueOrThrow(decode(bytes, path, LIMITS.fileBytes)).text;
}

/**
 * Decodes a file that may be binary, for comparing and searching. UTF-8 keeps its BOM, as stored digests include it.
 */
export function looseText(bytes: Buffer): string {
  const decoded = decode(bytes, '', LIMITS.fileBytes);
  return decoded.ok && decoded.value.encoding.name !== 'utf-8' ? decoded.value.text : bytes.toString();
}

/** Decodes a file so that `encode` gives the same bytes back. */
export function decode(bytes: Buffer, file: string, mostBytes: number): Parsed<Decoded> {
  if (bytes.length > mostBytes) return refused(tooLarge(file, mostBytes));
  if (isUtf8(bytes) && !bytes.includes(0)) return accepted(splitBom(bytes.toString(), 'utf-8'));

  const found = encodingOf(bytes);
  const withBom = library('iconv-lite').decode(bytes, found, { stripBOM: false });
  const names = found === 'utf-16' ? (['utf-16le', 'utf-16be'] as const) : [found];
  const value = names.map((name) => splitBom(withBom, name)).find((one) => encode(one).equals(bytes));
  const { text } = splitBom(withBom, 'utf-8');
  const place = placerOf(file, text);
  if (text.includes('\0')) {
    const message = 'The file holds zero bytes: it is damaged, or is not UTF-8 or UTF-16 text.';
    return refused(place(text.indexOf('\0'), { message, remedy: `Restore it from git. ${SAVE_AS_UTF8}` }));
  }
  const western = found === 'windows-1252';
  if (!value || !text.isWellFormed() || (western && text.includes('\ufffd'))) {
    const offset = text.toWellFormed().indexOf('\ufffd');
    const message = 'The file is cut off, or is not in UTF-8, UTF-16 or Windows-1252 throughout.';
    return refused(place(offset < 0 ? text.length : offset, { message, remedy: SAVE_AS_UTF8 }));
  }
  if (!western) return accepted(value);
  const message = 'The file is not UTF-8, and was read as Windows-1252.';
  const warning = place(text.search(/[^\0-\x7f]/), { severity: 'warning', message, remedy: SAVE_AS_UTF8 });
  return accepted(value, [warning]);
}

/** In Windows-1252, the text must hold only characters of that encoding. */
export function encode({ text, encoding: { name, bom } }: Decoded): Buffer {
  const withBom = bom ? BOM + text : text;
  return name === 'utf-8' ? Buffer.from(withBom) : library('iconv-lite').encode(withBom, name);
}

export function tooLarge(file: string, mostBytes: number): Problem {
  return placerOf(file, '')(0, {
    message: `The file is larger than the limit of ${mostBytes / 2 ** 20} MB.`,
    remedy: 'Move long text into a file of its own, and name that file here.',
  });
}

/** `utf-16` leaves the byte order to iconv-lite. */
function encodingOf(bytes: Buffer): Encoding['name'] | 'utf-16' {
  // Without a BOM, jschardet takes short UTF-16 for binary, and reverses the byte order of `{"tasks":[]}`.
  if (bytes[0] === 0) return 'utf-16be';
  if (bytes[1] === 0) return 'utf-16le';
  // Invalid UTF-8 after a UTF-8 BOM means that the file is damaged, which jschardet would overlook.
  if (bytes.toString('utf8', 0, 3) === BOM || isUtf8(bytes)) return 'utf-8';
  const { encoding, confidence } = library('jschardet').detect(bytes, CANDIDATES);
  // jschardet is certain only of a BOM. Its guesses take Western text with one stray zero byte for Chinese UTF-16.
  return confidence === 1 && /^utf-16/i.test(encoding ?? '') ? 'utf-16' : 'windows-1252';
}

function splitBom(text: string, name: Encoding['name']): Decoded {
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, encoding: { name, bom } };
}

/** Loads a library on first use, with `require` because decoding is synchronous. jschardet takes 150 ms to load. */
function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  const path = packageFile('dist', `${name}.cjs`);
  return process.getBuiltinModule('node:module').createRequire(path)(path);
}
