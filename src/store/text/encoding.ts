import { isAscii, isUtf8 } from 'node:buffer';
import type { Parsed, Problem } from '../../core/problem.ts';
import { placerOf, refused } from './places.ts';

export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';
  bom: boolean;
}

export interface Decoded {
  /** Without the byte-order mark. */
  text: string;
  encoding: Encoding;
}

const SAVE_AS_UTF8 = 'Save the file as UTF-8.';
/** Western text has its accents one or two at a time. Longer runs, and UTF-8 sequences, are some other encoding. */
const NOT_WESTERN = /[\x80-\xff]{4}|[\xc2-\xc5][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}|[\x81\x8d\x8f\x90\x9d]/;

/** The text of a file, such that `encode` gives its bytes back. */
export function decode(bytes: Buffer, file: string, mostBytes: number): Parsed<Decoded> {
  if (bytes.length > mostBytes) return refused(tooLarge(file, mostBytes));
  if (isAscii(bytes) && !bytes.includes(0))
    return {
      ok: true,
      value: { text: bytes.toString('latin1'), encoding: { name: 'utf-8', bom: false } },
      warnings: [],
    };
  const encoding = encodingOf(bytes);
  // Without `stream`, some Node 20 and 22 releases decode Windows-1252 as Latin-1.
  const text = new TextDecoder(encoding.name).decode(bytes, { stream: encoding.name === 'windows-1252' });
  const value = { text, encoding };
  if (encoding.name === 'utf-8' && !text.includes('\0') && isUtf8(bytes)) return { ok: true, value, warnings: [] };

  const place = placerOf(file, text);
  const western = encoding.name === 'windows-1252';
  if (text.includes('\0')) {
    const message = 'The file holds zero bytes: it is damaged, or is not UTF-8 or UTF-16 text.';
    return refused(place(text.indexOf('\0'), { message, remedy: `Restore it from git. ${SAVE_AS_UTF8}` }));
  }
  if (western ? NOT_WESTERN.test(bytes.toString('latin1')) : !encode(value).equals(bytes)) {
    const offset = western ? text.search(/[^\0-\x7f]/) : Math.max(0, text.indexOf('\ufffd'));
    const message = 'The file is cut off, or is not in UTF-8, UTF-16 or Windows-1252 throughout.';
    return refused(place(offset, { message, remedy: SAVE_AS_UTF8 }));
  }
  if (!western) return { ok: true, value, warnings: [] };
  const message = 'The file is not UTF-8, and was read as Windows-1252.';
  const warning = place(text.search(/[^\0-\x7f]/), { severity: 'warning', message, remedy: SAVE_AS_UTF8 });
  return { ok: true, value, warnings: [warning] };
}

/** In Windows-1252, the text must hold only characters of that encoding. */
export function encode({ text, encoding }: Decoded): Buffer {
  const marked = encoding.bom ? `\ufeff${text}` : text;
  switch (encoding.name) {
    case 'utf-8':
      return Buffer.from(marked);
    case 'utf-16le':
      return Buffer.from(marked, 'utf16le');
    case 'utf-16be':
      return Buffer.from(marked, 'utf16le').swap16();
    case 'windows-1252': {
      const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
      const alphabet = new TextDecoder(encoding.name).decode(everyByte, { stream: true });
      const latin1 = text.replace(/[\u0100-\uffff]/g, (letter) => String.fromCharCode(alphabet.indexOf(letter)));
      return Buffer.from(latin1, 'latin1');
    }
  }
}

export function tooLarge(file: string, mostBytes: number): Problem {
  return placerOf(file, '')(0, {
    message: `The file is larger than the limit of ${mostBytes / 2 ** 20} MB.`,
    remedy: 'Move long text into a file of its own, and name that file here.',
  });
}

function encodingOf(bytes: Buffer): Encoding {
  const [first, second, third] = bytes.subarray(0, 3);
  if (first === 0xff && second === 0xfe) return { name: 'utf-16le', bom: true };
  if (first === 0xfe && second === 0xff) return { name: 'utf-16be', bom: true };
  if (first === 0xef && second === 0xbb && third === 0xbf) return { name: 'utf-8', bom: true };
  // Every format here starts with an ASCII character.
  if (first && second === 0) return { name: 'utf-16le', bom: false };
  if (first === 0 && second) return { name: 'utf-16be', bom: false };
  return { name: isUtf8(bytes) ? 'utf-8' : 'windows-1252', bom: false };
}
