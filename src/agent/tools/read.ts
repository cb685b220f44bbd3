import { readFileSync, statSync } from 'node:fs';
import { shorten } from '../clip.ts';
import { locate, type ResolvedPath } from './access.ts';
import { imageAt } from './image.ts';
import { defineTool, OUTPUT_CHARACTERS } from './tool.ts';

const LARGEST_FILE_MB = 20;
const LINE_CHARACTERS = 2000;
const ROOM_FOR_NOTE = 200;

export const read = defineTool<{ path: string; offset?: number; limit?: number }>({
  name: 'read',
  description:
    'Reads a text file. Each line comes after its number and a tab. A long file comes in parts. Also shows a PNG, JPEG, GIF or WebP image.',
  properties: {
    path: { type: 'string', minLength: 1 },
    offset: { type: 'integer', minimum: 1, description: 'The first line to read.' },
    limit: { type: 'integer', minimum: 1, description: 'How many lines to read.' },
  },
  required: ['path'],
  run({ path, offset = 1, limit = Infinity }, attempt) {
    const place = locate(path, attempt);
    const image = imageAt(place);
    if (image) return { text: `${path} is this image.`, image };
    const content = attempt.mask(readTextFile(place).toString());
    if (content === '') return { text: `${path} is empty.` };
    const lines = content.replace(/\r?\n$/, '').split(/\r?\n/);
    if (offset > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);
    let text = '';
    let next = offset;
    for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
      const numbered = `${next}\t${shorten(line, LINE_CHARACTERS)}\n`;
      if (text.length + numbered.length > OUTPUT_CHARACTERS - ROOM_FOR_NOTE) break;
      text += numbered;
      next++;
    }
    return { text: next > lines.length ? text : `${text}[${lines.length} lines in all; go on with offset ${next}]` };
  },
});

/** Throws unless the file is an ordinary text file within the size limit. */
export function readTextFile({ file, path }: ResolvedPath): Buffer {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found) throw new Error(`${path} does not exist.`);
  if (found.isDirectory()) throw new Error(`${path || '.'} is a folder. Use list.`);
  if (!found.isFile()) throw new Error(`${path} is not an ordinary file.`);
  if (found.size > LARGEST_FILE_MB * 2 ** 20) throw new Error(`${path} is larger than ${LARGEST_FILE_MB} MB.`);
  const bytes = readFileSync(file);
  if (bytes.includes(0)) throw new Error(`${path} is a binary file.`);
  return bytes;
}
