import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { streamSSE } from 'hono/streaming';
import { refusal, TaskbusError } from '../base/problem.ts';
import { codeOf } from '../platform/files.ts';
import { readArtifact } from '../project/read/artifacts.ts';
import { attemptLog } from '../project/read/attempt-log.ts';
import type { Layout } from '../store/layout.ts';
import { Actions, parseAction } from './actions.ts';
import { pageDocument } from './document.ts';
import { Feed } from './feed.ts';
import { guard } from './guard.ts';
import { ProjectView } from './project-view.ts';
import { problemsOfError } from './reading.ts';
import { taskPage } from './task-page.ts';

const MOST_BODY_BYTES = 100_000;

export interface Dashboard {
  /** With the token. */
  url: string;
  close(): Promise<void>;
}

/** Serves the project's dashboard on loopback. Throws a TaskbusError if the port cannot be had. */
export async function startDashboard(layout: Layout, { port = 0 }: { port?: number } = {}): Promise<Dashboard> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) throw refusal('--port takes a whole number, up to 65535.');
  const token = randomBytes(24).toString('base64url');
  const server = createServer(getRequestListener(routes(layout, token).fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${codeOf(error)})`;
    throw refusal(`Port ${port} ${why}.`, 'Name another, or leave --port out to take any free one.');
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function routes(layout: Layout, token: string): Hono<{ Bindings: HttpBindings }> {
  const { html, policy } = pageDocument();
  const view = new ProjectView(layout);
  const feed = new Feed(() => view.snapshot());
  const actions = new Actions(layout, (problems) => {
    view.runFailure = problems;
  });
  const limit = bodyLimit({
    maxSize: MOST_BODY_BYTES,
    onError: (context) =>
      context.json({ problems: refusal('That is too long.', 'Put it in a file, and name the file.').problems }, 413),
  });

  return new Hono<{ Bindings: HttpBindings }>()
    .use(secureHeaders({ strictTransportSecurity: false }), guard(token), (context, next) => {
      context.header('Content-Security-Policy', policy);
      context.header('Cache-Control', 'no-store');
      return next();
    })
    .get('/', (context) => context.html(html))
    .get('/events', (context) =>
      streamSSE(context, async (stream) => {
        const leave = feed.subscribe((patch) => void stream.writeSSE({ data: JSON.stringify(patch) }));
        await new Promise((resolve) => context.env.outgoing.once('close', resolve));
        leave();
      }),
    )
    .get('/task', async (context) => context.json(await taskPage(layout, view.catalog, context.req.query('id') ?? '')))
    .get('/attempt', (context) =>
      context.json(attemptLog(layout, view.catalog?.config, context.req.query('id') || '-')),
    )
    .get('/artifact', (context) => {
      const path = context.req.query('path') ?? '';
      const text = readArtifact(layout, path);
      return text === undefined
        ? context.json({ problems: refusal(`${path} is not among the state's artifacts.`).problems }, 404)
        : context.json({ text });
    })
    .post('/action', limit, async (context) => {
      const message = await actions.perform(parseAction(await context.req.json().catch(() => undefined)));
      feed.refresh();
      return context.json({ message });
    })
    .onError((error, context) =>
      context.json({ problems: problemsOfError(error) }, error instanceof TaskbusError ? 400 : 500),
    );
}
