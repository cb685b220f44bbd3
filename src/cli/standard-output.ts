import { fstatSync, writeSync } from 'node:fs';
import { messageOf } from '../base/problem.ts';
import { codeOf } from '../platform/files.ts';

const STDOUT = 1;
const READER_LEFT = ['EPIPE', 'EOF', 'EIO', 'ECONNRESET'];

// Creating process.stdout loads Node's streams and sockets, which takes a tenth of a quick command's time. So it is
// used only for a terminal.
export const isTerminal: boolean = fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY === true;

let stream = isTerminal ? watchedStream() : undefined;
let isLost = false;

export function writeOut(text: string | Buffer): void {
  if (isLost) return;
  let rest = typeof text === 'string' ? Buffer.from(text) : text;
  try {
    while (!stream && rest.length > 0) rest = rest.subarray(writeSync(STDOUT, rest));
  } catch (error) {
    // Only the stream can wait for a pipe that is full.
    if (codeOf(error) === 'EAGAIN') stream = watchedStream();
    else giveUp(error);
  }
  stream?.write(rest);
}

function watchedStream(): NodeJS.WriteStream {
  return process.stdout.on('error', giveUp);
}

/** Stops writing without ending the run. A closed pipe, as from `head`, is fine, but a full disk fails the command. */
function giveUp(error: unknown): void {
  isLost = true;
  if (READER_LEFT.includes(codeOf(error))) return;
  console.error(`The output could not be written, and is cut off: ${messageOf(error)}`);
  process.once('exit', (code) => {
    process.exitCode = code || 1;
  });
}
