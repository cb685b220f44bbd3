import { Readable, Writable } from 'node:stream';
import { setTimeout as delay, setImmediate as nextTick } from 'node:timers/promises';
import {
  type AgentRequestMethod,
  type AgentRequestParamsByMethod,
  type AgentRequestResponsesByMethod,
  type AnyMessage,
  type ClientConnection,
  client,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
  type SessionNotification,
} from '@agentclientprotocol/sdk';
import { execa } from 'execa';
import { messageOf } from '../../base/problem.ts';
import type { AcpAgent } from '../../catalog/acp-agents.ts';
import { isFields } from '../../formats/values.ts';
import type { CliFailure } from '../clis/agent-cli.ts';
import { kindOf, type Stop, stopOf } from '../clis/stops.ts';

const START_SECONDS = 120;
const EXIT_GRACE_MS = 1000;
const MOST_CHARACTERS = 1000;
const AUTH_REQUIRED = -32000;
export const METHOD_NOT_FOUND = -32601;

export interface Handlers {
  onUpdate?(notification: SessionNotification): void;
  onPermission?(request: RequestPermissionRequest): RequestPermissionOutcome;
  /** Every message from the agent, before it is handled. */
  onMessage?(message: AnyMessage): void;
}

/** The agent refused a request, or can take none. `code` is its JSON-RPC error's. */
export class AgentFailure extends Error {
  readonly failure: CliFailure;
  readonly code: number | undefined;

  constructor(failure: CliFailure, code?: number) {
    super(failure.message);
    this.failure = failure;
    this.code = code;
  }
}

/** What a failure means for the run, if the task did not cause it. */
export function stopForAgent({ name, title, login, install }: AcpAgent, error: unknown): Stop | undefined {
  if (!(error instanceof AgentFailure)) return undefined;
  const acp = `runners.${name}.acp`;
  const keys = { models: `runners.${name}.models`, args: acp, command: acp };
  return stopOf({ title, login, install, keys }, error.failure, Date.now());
}

/** An agent's process, and the protocol on its standard input and output. */
export class AgentConnection {
  readonly #child;
  readonly #connection: ClientConnection;
  #errorOutput = '';

  constructor({ acp: [file = '', ...args] }: AcpAgent, { onUpdate, onPermission, onMessage }: Handlers) {
    this.#child = execa(file, args, {
      reject: false,
      buffer: false,
      cleanup: false,
      forceKillAfterDelay: EXIT_GRACE_MS,
      windowsHide: true,
    });
    const { stdin, stdout, stderr } = this.#child;
    stderr.on('data', (chunk: Buffer) => {
      this.#errorOutput = `${this.#errorOutput}${chunk}`.slice(-MOST_CHARACTERS);
      process.stderr.write(chunk);
    });
    const stream = ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>);
    const tap = new TransformStream<AnyMessage, AnyMessage>({
      transform(message, next) {
        onMessage?.(message);
        next.enqueue(message);
      },
    });
    this.#connection = client({ name: 'taskbus' })
      .onNotification('session/update', ({ params }) => onUpdate?.(params))
      .onRequest('session/request_permission', ({ params }) => ({
        outcome: onPermission?.(params) ?? { outcome: 'cancelled' },
      }))
      .connect({ writable: stream.writable, readable: stream.readable.pipeThrough(tap) });
    // A process that the agent started may hold its output open after it has gone.
    this.#child.once('exit', () => setTimeout(() => this.#connection.close(), EXIT_GRACE_MS).unref());
  }

  /**
   * Greets the agent and lets `open` prepare a session, all within `seconds`. No task has been named yet, so a failure
   * of no known kind is the program's.
   */
  async start<Opened>(open: (hello: InitializeResponse) => Promise<Opened>, seconds = START_SECONDS): Promise<Opened> {
    const silent = { kind: 'program', message: `it gave no answer in the protocol within ${seconds} s` } as const;
    const timer = setTimeout(() => this.#connection.close(new AgentFailure(silent)), seconds * 1000);
    try {
      return await open(await this.#initialize());
    } catch (error) {
      if (!(error instanceof AgentFailure) || kindOf(error.failure)) throw error;
      throw new AgentFailure({ kind: 'program', message: error.message });
    } finally {
      clearTimeout(timer);
    }
  }

  /** taskbus offers no files and no terminal, so the agent uses its own tools. */
  async #initialize(): Promise<InitializeResponse> {
    try {
      const hello = await this.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
      if (hello?.protocolVersion === PROTOCOL_VERSION) return hello;
      throw new Error(`it speaks version ${hello?.protocolVersion} of the protocol, and not ${PROTOCOL_VERSION}`);
    } catch (error) {
      const isLogin = error instanceof AgentFailure && error.code === AUTH_REQUIRED;
      throw isLogin ? error : new AgentFailure({ kind: 'program', message: messageOf(error) });
    }
  }

  /** Settles once the updates that came before the response have been handled. */
  request<Method extends AgentRequestMethod>(
    method: Method,
    params: AgentRequestParamsByMethod[Method],
  ): Promise<AgentRequestResponsesByMethod[Method]>;
  request(method: 'session/set_model', params: object): Promise<unknown>;
  async request(method: string, params: unknown): Promise<unknown> {
    try {
      return await this.#connection.agent.request(method, params).finally(nextTick);
    } catch (error) {
      if (error instanceof AgentFailure) throw error;
      throw error instanceof RequestError ? refusalIn(error) : await this.#loss(error);
    }
  }

  /** Asks the agent to end its turn. If it has gone, the turn's own request fails. */
  cancel(sessionId: string): void {
    this.#connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
  }

  /** Lets the agent save its session and exit, and ends it if it does not. */
  async close(): Promise<void> {
    const child = this.#child;
    child.stdin.end();
    if (!(await this.#exit())) child.kill();
    await this.#exit();
    this.#connection.close();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }

  #exit() {
    return Promise.race([this.#child, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
  }

  async #loss(error: unknown): Promise<AgentFailure> {
    const ended = await this.#exit();
    const { pid, exitCode, signalCode } = this.#child;
    if (pid === undefined) return new AgentFailure({ message: ended?.originalMessage ?? messageOf(error) });
    const status = exitCode ?? signalCode;
    const said = this.#errorOutput
      .trim()
      .split(/\s*\n\s*/)
      .slice(-3)
      .join(' ');
    const what = status === null ? messageOf(error) : `it exited with ${status}`;
    return new AgentFailure({ message: said ? `${what}: ${said}` : what });
  }
}

/** Most agents answer "Internal error", and put the cause in `data`. Some use the model server's status as the code. */
function refusalIn({ code, message, data }: RequestError): AgentFailure {
  const detail = isFields(data) ? (data.details ?? data.message) : data;
  const failure: CliFailure = {
    message: typeof detail === 'string' && !message.includes(detail) ? `${message}: ${detail}` : message,
    kind: code === AUTH_REQUIRED ? 'login' : undefined,
    status: code >= 400 && code < 600 ? code : undefined,
  };
  return new AgentFailure(failure, code);
}
