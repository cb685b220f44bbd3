import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { messageOf } from '../base/problem.ts';
import { type Answer, errorFor, eventsOf, type Failure, messageFor } from './model-reply.ts';
import { describeRequest, type ModelRequest, type RequestBody } from './model-request.ts';
import { rejectionOf } from './model-rules.ts';

export type { ModelRequest };
export type Reply = Answer | Failure;

const STREAM = { 'content-type': 'text/event-stream' };
const JSON_BODY = { 'content-type': 'application/json' };

export interface ModelServer {
  /** The value for `ANTHROPIC_BASE_URL`. */
  url: string;
  /** Every request that reached the script. */
  requests: ModelRequest[];
  /** Why each other request was rejected, and whatever the script threw. It stays empty in a correct run. */
  rejected: string[];
  close(): Promise<void>;
}

/** A Messages API on the loopback address that takes its replies from `script`, and is as strict as the real one. */
export async function startModelServer(
  script: (request: ModelRequest) => Reply | Promise<Reply>,
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const rejected: string[] = [];
  const cache = new Set<string>();

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const reject = (status: number, message: string) => {
      rejected.push(message);
      sendFailure(response, { status, message });
    };
    try {
      const { method, url, headers } = incoming;
      if (method !== 'POST' || url?.split('?')[0] !== '/v1/messages') return reject(404, `no route ${method} ${url}`);
      if (!headers['x-api-key'] && !/^Bearer \S/.test(headers.authorization ?? '')) return reject(401, 'no API key');
      if (!headers['anthropic-version']) return reject(400, 'anthropic-version: the header is required');
      const body = (await json(incoming)) as RequestBody;
      const rejection = rejectionOf(body);
      if (rejection) return reject(400, rejection);
      const request = describeRequest(body);
      requests.push(request);
      sendReply(response, body, await script(request), cache);
    } catch (error) {
      // Use 400, because a client would retry a 500. A client that was killed mid-request is not recorded.
      if (!response.destroyed) reject(400, messageOf(error));
    }
  }

  const server = createServer((incoming, response) => void serve(incoming, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    rejected,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function sendReply(response: ServerResponse, body: RequestBody, reply: Reply, cache: Set<string>): void {
  if (!('status' in reply)) {
    const message = messageFor(body, reply, cache);
    if (body.stream) response.writeHead(200, STREAM).end(eventText(eventsOf(message)));
    else response.writeHead(200, JSON_BODY).end(JSON.stringify(message));
  } else if (reply.midStream && body.stream) {
    const opening = eventsOf(messageFor(body, {}, cache)).slice(0, 3);
    response.writeHead(200, STREAM);
    if (reply.midStream === 'drop') response.write(eventText(opening), () => response.destroy());
    else response.end(eventText([...opening, errorFor(reply)]));
  } else sendFailure(response, reply);
}

function sendFailure(response: ServerResponse, failure: Failure): void {
  if (failure.retryAfter !== undefined) response.setHeader('retry-after', failure.retryAfter);
  response.writeHead(failure.status, JSON_BODY).end(JSON.stringify(errorFor(failure)));
}

function eventText(events: { type: string }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
