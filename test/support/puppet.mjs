// The tests' one agent. It tells the test what it was given, and does what the test answers.
import { execSync, spawn } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const brief = await text(process.stdin);
const socket = connect(Number(process.argv[2]), '127.0.0.1');
const tell = (value) => socket.write(`${JSON.stringify(value)}\n`);
socket.on('error', () => process.exit(1));
tell({ env: process.env, brief, cwd: process.cwd(), pid: process.pid });

for await (const line of createInterface({ input: socket })) {
  const { files = {}, shell, grandchild, print, result, exit } = JSON.parse(line);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path, { recursive: true });
    else writeFileSync(path, content);
  }
  if (shell) execSync(shell, { stdio: 'inherit' });
  const child = grandchild ? spawn('sleep', ['600'], { stdio: 'ignore' }) : undefined;
  if (print !== undefined) console.log(print);
  if (result !== undefined) writeFileSync(process.env.TASKBUS_RESULT, result);
  if (exit !== undefined) process.exit(exit);
  tell({ grandchild: child?.pid });
}
process.exit(1);
