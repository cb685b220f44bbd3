import { appendFileSync, readFileSync, realpathSync } from 'node:fs';
import type {
  AnyMessage,
  InitializeResponse,
  PromptResponse,
  RequestPermissionOutcome,
  RequestPermissionRequest,
  SessionNotification,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { AgentEvent } from '../../agent/protocol.ts';
import { LIMITS } from '../../base/limits.ts';
import { messageOf } from '../../base/problem.ts';
import { messagesText } from '../../brief/thread-text.ts';
import type { AcpAgent } from '../../catalog/acp-agents.ts';
import type { Message, Price } from '../../generated/formats.ts';
import { apiKeys, mask } from '../../platform/api-keys.ts';
import { type Budget, budgetStop } from '../../platform/budget-file.ts';
import { writeDurably } from '../../platform/files.ts';
import { whereNow, writeWhereNow } from '../../platform/moved-folder.ts';
import { type AttemptFiles, type Mailbox, markHeard, waitingIn } from '../../store/attempt-files.ts';
import { UNATTENDED } from '../clis/agent-cli.ts';
import { type Session, UsageCounter } from '../clis/interpreter.ts';
import type { Stop } from '../clis/stops.ts';
import { eventPrinter, saveResult } from '../relay-output.ts';
import { AgentConnection, type AgentFailure, stopForAgent } from './connection.ts';
import { type Access, outcomeFor, refusalOf } from './permissions.ts';
import { chooseModel, newSession, reopenSession } from './session.ts';
import { Turn } from './turn.ts';
import { UsageReader } from './usage.ts';

const TICK_MS = 100;
const CANCEL_GRACE_MS = 5000;
const MOST_REFUSED_TURNS = 10;
const MOST_CHARACTERS = 3000;
const GO_ON = 'Go on from here, and end with the JSON result that your brief describes under "How to report".';

export interface AcpJob {
  agent: AcpAgent;
  /** The model that the config names for the tier, if it names one. */
  model?: string;
  access: Access;
  prices: Record<string, Price>;
  budget: Budget;
  files: AttemptFiles;
  /** Only an author takes messages, and has a session that a later attempt may resume. */
  isAuthor: boolean;
  /** The session to go on with. It is given `files.news` in place of the brief. */
  resume?: SavedSession;
}

export interface SavedSession extends Session {
  folder: string;
}

interface OpenSession {
  id: string;
  counter: UsageCounter;
  usage: UsageReader;
}

/** Runs an agent as the attempt's process, so that its result and spend are kept even if the coordinator dies. */
export class AcpAttempt {
  readonly #job: AcpJob;
  readonly #emit: (event: AgentEvent) => void;
  readonly #connection: AgentConnection;
  readonly #workspace = realpathSync.native(process.cwd());
  readonly #secrets = apiKeys();
  #session: OpenSession | undefined;
  #turn: Turn | undefined;
  /** The messages in this turn's prompt. They count as heard once the model has replied. */
  #told: Message[] = [];
  #hasReplayed = false;
  #hasReplied = false;
  #isCancelled = false;
  #isEnding = false;
  #stop: Stop | undefined;
  #loggedBytes = 0;

  constructor(job: AcpJob) {
    this.#job = job;
    this.#emit = eventPrinter(job.budget);
    this.#connection = new AgentConnection(job.agent, {
      onMessage: (message) => this.#log(message),
      onUpdate: (notification) => this.#take(notification),
      onPermission: (request) => this.#decide(request),
    });
  }

  /** Returns the exit code. */
  async run(brief: string, resultPath: string): Promise<number> {
    const { agent } = this.#job;
    const ticker = setInterval(() => this.#interruptForMessages(), TICK_MS);
    let complaint: string | undefined;
    try {
      this.#emit({ type: 'busy', busy: true });
      const first = await this.#connection.start((hello) => this.#open(hello, brief));
      complaint = await this.#converse(first, resultPath);
    } catch (error) {
      if (!this.#isEnding) this.#stop = stopForAgent(agent, error);
      complaint = `${agent.title} failed: ${messageOf(error)}`;
    }
    clearInterval(ticker);
    if (this.#hasReplied) this.#session?.usage.finish();
    await this.#connection.close();
    if (complaint === undefined) return 0;
    if (this.#stop) this.#emit(this.#stop);
    else if (!this.#isEnding) console.error(mask(complaint, this.#secrets));
    return 1;
  }

  /** Cancels the turn, which lets the agent report what it has spent, and starts no other. */
  end(): void {
    this.#isEnding = true;
    this.#cancel();
    setTimeout(() => void this.#connection.close(), this.#turn ? CANCEL_GRACE_MS : 0).unref();
  }

  /** Opens a session, and returns its first prompt. */
  async #open({ agentCapabilities = {} }: InitializeResponse, brief: string): Promise<string> {
    const { agent, resume, prices, model, files } = this.#job;
    const connection = this.#connection;
    // An agent may keep a session's commands in its first folder, where another task may be working by now.
    const reopened =
      resume?.folder === this.#workspace
        ? await reopenSession(connection, agentCapabilities, resume.id, () => this.#hasReplayed)
        : undefined;
    if (resume && !reopened)
      this.#emit({ type: 'activity', text: 'its session could not be resumed, so it starts from the brief' });
    const opened = reopened ?? (await newSession(connection));
    const counter = new UsageCounter(prices, reopened && resume);
    counter.onSubscription = agent.subscription === true;
    const usage = new UsageReader(counter, await chooseModel(connection, opened, model), (spent) => {
      this.#emit({ type: 'usage', usage: spent });
      if (this.#hasReplied) this.#saveSession();
    });
    this.#session = { id: opened.sessionId, counter, usage };
    return reopened ? readFileSync(whereNow(files.news), 'utf8') : `${UNATTENDED}\n\n${brief}`;
  }

  /** Prompts the agent until it gives a result. Otherwise it returns what went wrong. */
  async #converse(first: string, resultPath: string): Promise<string | undefined> {
    let notes = [first];
    let [refusedTurns, isReminded] = [0, false];
    while (!this.#isEnding) {
      const { turn, stopReason } = await this.#prompt(notes);
      const hasMail = this.#waiting().length > 0;
      if (!hasMail && stopReason === 'end_turn' && saveResult(turn.answer, resultPath)) return undefined;
      // Some agents end their turn at a refusal, and the protocol gives a refusal no way to say why.
      const refusals = [...turn.refusals].map((why) => `taskbus refused a tool call: ${why}`);
      if (!hasMail && !this.#isEnding) {
        const mayGoOn = refusals.length > 0 ? ++refusedTurns <= MOST_REFUSED_TURNS : !isReminded;
        if (!mayGoOn || (refusals.length === 0 && stopReason !== 'end_turn')) return complaintOf(turn, stopReason);
        isReminded ||= refusals.length === 0;
      }
      notes = [...refusals, ...(this.#isCancelled ? ['You were interrupted.'] : []), GO_ON];
      this.#heedBudget();
    }
    return 'It was stopped.';
  }

  async #prompt(notes: string[]): Promise<{ turn: Turn; stopReason: StopReason }> {
    const { id: sessionId, usage } = this.#session as OpenSession;
    const turn = new Turn(this.#workspace, this.#emit);
    [this.#turn, this.#told, this.#isCancelled] = [turn, this.#waiting(), false];
    const news = this.#told.length > 0 ? [`# New messages from the person\n\n${messagesText(this.#told)}`] : [];
    if (news.length > 0) this.#emit({ type: 'activity', text: 'reading your message' });
    this.#emit({ type: 'busy', busy: false });
    const text = [...notes, ...news].join('\n\n');
    const response = await this.#connection
      .request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
      .catch((error: AgentFailure): PromptResponse => {
        // Some agents answer a cancelled prompt with an error. A real fault comes again at the next prompt.
        if (this.#isCancelled && error.code !== undefined) return { stopReason: 'cancelled' };
        throw error;
      });
    this.#turn = undefined;
    usage.endTurn(response);
    if (!this.#isCancelled) this.#markHeard();
    return { turn, stopReason: response.stopReason };
  }

  #take({ sessionId, update }: SessionNotification): void {
    if (!this.#session) this.#hasReplayed ||= /_chunk$|^tool_call/.test(update.sessionUpdate);
    if (sessionId !== this.#session?.id) return;
    this.#turn?.take(update);
    this.#noteReply();
    this.#session.usage.take(update);
    // The final answer is paid for already, so only further work is stopped.
    if (update.sessionUpdate === 'tool_call') this.#heedBudget();
  }

  #decide({ toolCall, options }: RequestPermissionRequest): RequestPermissionOutcome {
    const turn = this.#turn;
    this.#heedBudget();
    if (!turn || this.#isCancelled) return { outcome: 'cancelled' };
    const call = turn.track(toolCall);
    turn.showCall(call);
    this.#noteReply();
    const why = refusalOf(call, this.#job.access, this.#workspace);
    const outcome = outcomeFor(options, why === undefined);
    if (why !== undefined || outcome.outcome === 'cancelled')
      turn.refuse(call, why ?? 'It could not be allowed just once.');
    return outcome;
  }

  /** A session is not worth resuming until its model has replied. */
  #noteReply(): void {
    if (!this.#turn?.hasReplied) return;
    if (!this.#hasReplied) this.#saveSession();
    this.#hasReplied = true;
    this.#markHeard();
  }

  #heedBudget(): void {
    if (this.#isEnding || !this.#session?.counter.isCharged) return;
    this.#stop = budgetStop(this.#job.budget);
    if (this.#stop) this.end();
  }

  /** The protocol takes one prompt at a time, so a message ends the turn. A tool call may finish first. */
  #interruptForMessages(): void {
    if (this.#turn?.hasReplied && !this.#turn.isInCall && this.#waiting().length > 0) this.#cancel();
  }

  #cancel(): void {
    if (this.#session && this.#turn && !this.#isCancelled) this.#connection.cancel(this.#session.id);
    this.#isCancelled = true;
  }

  #mailbox(): Mailbox {
    const { messages, heard } = this.#job.files;
    return { messages: whereNow(messages), heard: whereNow(heard) };
  }

  #waiting(): Message[] {
    return this.#job.isAuthor ? waitingIn(this.#mailbox()) : [];
  }

  #markHeard(): void {
    if (this.#told.length > 0) markHeard(this.#mailbox(), this.#told.splice(0));
  }

  #saveSession(): void {
    if (!this.#job.isAuthor || !this.#session) return;
    const saved: SavedSession = { id: this.#session.id, folder: this.#workspace, ...this.#session.counter.counted };
    writeWhereNow(this.#job.files.session, (path) => writeDurably(path, JSON.stringify(saved)));
  }

  #log(message: AnyMessage): void {
    // Any message shows that the agent is not idle, even if it makes no event.
    process.stdout.write('\n');
    if (this.#loggedBytes > LIMITS.outputFileBytes) return;
    const line = `${mask(JSON.stringify(message), this.#secrets)}\n`;
    this.#loggedBytes += Buffer.byteLength(line);
    writeWhereNow(this.#job.files.agentOutput, (path) => appendFileSync(path, line));
  }
}

function complaintOf({ answer, refusals }: Turn, stopReason: StopReason): string {
  if (refusals.size > 0) return `It kept making calls that were refused: ${[...refusals].join(' ')}`;
  const what = stopReason === 'end_turn' ? 'Its final answer held no JSON result' : `It stopped with "${stopReason}"`;
  return answer.trim() ? `${what}:\n${answer.slice(-MOST_CHARACTERS)}` : `${what}.`;
}
