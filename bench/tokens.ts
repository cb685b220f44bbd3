import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import type { Row } from './rows.ts';
import { CLEAN_ENV, halfDone, projectOf, TASKBUS } from './scratch.ts';

/** The run has a key and an API to call, and agents that call none. */
export async function tokens(): Promise<Row[]> {
  let calls = 0;
  const api = createServer((_, response) => {
    calls++;
    response.writeHead(400).end();
  }).listen(0, '127.0.0.1');
  await once(api, 'listening');
  const url = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const [node = '', ...args] = [...TASKBUS, 'run', '--json'];
  const env = { ...CLEAN_ENV, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'dummy-key' };
  const { stdout } = await promisify(execFile)(node, args, { cwd: projectOf(halfDone(200)), env }).finally(() =>
    api.close(),
  );
  const { finished, spend } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '').summary;
  return [
    {
      what: `Coordinator tokens to carry out a plan of ${finished.length} tasks`,
      measured: `${spend.tokens}, in ${calls} calls`,
      target: '0',
      met: spend.tokens + calls === 0,
    },
  ];
}
