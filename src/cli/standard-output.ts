import { fstatSync, writeSync } from 'node:fs';

const STDOUT = 1;

// Making process.stdout loads Node's streams and sockets, which is a tenth of a quick command. So only a terminal gets it.
export const isTerminal: boolean = fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY === true;

let stream = isTerminal ? tolerantStream() : undefined;

export function writeOut(text: string | Buffer): void {
  let rest = typeof text === 'string' ? Buffer.from(text) : text;
  try {
    while (!stream && rest.length > 0) rest = rest.subarray(writeSync(STDOUT, rest));
  } catch {
    // The pipe is full or closed, and the stream knows what to do about either.
    stream = tolerantStream();
  }
  stream?.write(rest);
}

/** A reader that has seen enough, such as `head`, is no reason to abandon a run. */
function tolerantStream(): NodeJS.WriteStream {
  return process.stdout.on('error', () => {});
}
