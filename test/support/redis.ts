import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { installed } from './installed.ts';

export const redisServer = installed(['redis-server'], 'TASKBUS_REDIS_SERVER');

/** A Redis of the caller's own, on a free loopback port, which keeps nothing on disk. */
export async function startRedis(password) {
  // Another test may take the port between the probe and the start.
  for (let tries = 0; tries < 5; tries++) {
    const port = await freePort();
    let stop = await serve(port, password);
    if (!stop) continue;
    const restartEmpty = async () => {
      await stop();
      stop = await serve(port, password);
      if (!stop) throw new Error(`redis-server did not come back on port ${port}.`);
    };
    return { url: `redis://127.0.0.1:${port}`, stop: () => stop?.(), restartEmpty };
  }
  throw new Error('redis-server did not start.');
}

/** Gives a function that kills the server, or undefined if it could not start. */
function serve(port, password = '') {
  const settings = { bind: '127.0.0.1', port, save: '', dbfilename: `none-${port}.rdb`, requirepass: password };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn(redisServer.path, args, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(server, 'close');
  const stop = () => {
    server.kill('SIGKILL');
    return closed;
  };
  return new Promise((resolve) => {
    createInterface({ input: server.stdout })
      .on('line', (line) => line.includes('Ready to accept') && resolve(stop))
      .on('close', () => resolve(undefined));
  });
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}
