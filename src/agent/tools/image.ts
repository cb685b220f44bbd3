import { readFileSync, statSync } from 'node:fs';
import type { Base64ImageSource } from '@anthropic-ai/sdk/resources/messages';
import { LIMITS } from '../../base/limits.ts';
import type { ResolvedPath } from './access.ts';

/** The API refuses a request whose image is not of the type that it names, so the first bytes decide. */
const SIGNATURES: [Base64ImageSource['media_type'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];
const MOST_PIXELS_A_SIDE = 8000;

/** Returns undefined unless the file is an image. Throws if the API would refuse it for its size. */
export function imageAt({ file, path }: ResolvedPath): Base64ImageSource | undefined {
  const found = /\.(png|jpe?g|gif|webp)$/i.test(path) ? statSync(file, { throwIfNoEntry: false }) : undefined;
  if (!found?.isFile()) return undefined;
  if (found.size > LIMITS.imageBytes) throw new Error(`${path} is larger than ${LIMITS.imageBytes / 2 ** 20} MB.`);
  const bytes = readFileSync(file);
  const [type] = SIGNATURES.find(([, signature]) => signature.test(bytes.toString('hex', 0, 12))) ?? [];
  // A screenshot of a whole long page is small on the disk, and still too tall.
  const side =
    type === 'image/png' && bytes.length >= 24 ? Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) : 0;
  if (side > MOST_PIXELS_A_SIDE) throw new Error(`${path} is more than ${MOST_PIXELS_A_SIDE} pixels on a side.`);
  return type && { type: 'base64', media_type: type, data: bytes.toString('base64') };
}
