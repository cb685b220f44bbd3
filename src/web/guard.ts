import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';

const OWN_NAMES = ['127.0.0.1', 'localhost'];

/**
 * Lets in only the page itself. Host stops a site that points its own name at this machine, Origin one that merely
 * sends to it, and the token every other program and user here. It is never a cookie, which all ports would be sent.
 */
export function guard(token: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return async (context, next) => {
    const { headers, socket } = context.env.incoming;
    const hosts = OWN_NAMES.map((name) => new URL(`http://${name}:${socket.localPort}`).host);
    if (!hosts.includes(headers.host ?? ''))
      return context.text(`This dashboard answers only as ${hosts.join(' or ')}.`, 403);
    if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`)
      return context.text('This dashboard answers only its own page.', 403);
    if (!timingSafeEqual(hash(context.req.query('token') ?? ''), hash(token)))
      return context.text('Open the whole address that `taskbus ui` printed. Its token is new at each start.', 401);
    return next();
  };
}
