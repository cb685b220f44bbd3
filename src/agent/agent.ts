import { createHash } from 'node:crypto';
import type { ToolUseBlock } from '@anthropic-ai/sdk/resources/messages';
import { headline } from '../base/text.ts';
import { claimsSuccess } from '../core/plan/statuses.ts';
import { isHostedModel } from '../core/report/prices.ts';
import { type AgentProcess, type Attempt, openAttempt, type Report, type Stop } from './attempt.ts';
import { Conversation } from './conversation.ts';
import { MORE_CONTEXT, SMALL_CONTEXT_TOKENS } from './model/context-size.ts';
import { setup } from './model/faults.ts';
import { Model } from './model/model.ts';
import type { Reply } from './model/wire.ts';
import { NOTES } from './prompts.ts';
import type { AgentJob } from './protocol.ts';
import { reportInText } from './tools/finish.ts';
import type { ToolOutput } from './tools/tool.ts';
import { OUTPUT_CHARACTERS } from './tools/tool.ts';
import { callTool, type Tool, toolsFor } from './tools/toolbox.ts';
import { UsageTracker } from './usage-tracker.ts';
import { partialReport } from './work.ts';
import { withWrittenCalls } from './written-calls.ts';

const MOST_NUDGES = 2;
const MOST_RESTARTS = 3;
/** Replies in a row that hold only calls which cannot be run. */
const MOST_MALFORMED = 6;
const LEAST_TOOL_CHARACTERS = 1000;

type Ending = Report | Stop;

/** Makes one attempt. It ends with a result file, or with a `stop` event and none. */
export async function runAgent(job: AgentJob, brief: string, surroundings: AgentProcess): Promise<void> {
  const attempt = openAttempt(job, surroundings);
  const { TASKBUS_RESULT: file, TASKBUS_TASK_ID: taskId } = attempt.env;
  if (!file) throw new Error('TASKBUS_RESULT is not set.');
  if (brief.trim() === '') throw new Error('No brief came on standard input.');
  const usage = new UsageTracker(attempt);
  const model = new Model(attempt, usage);
  await model.findContextSize();
  const agent = new Agent(attempt, attempt.mask(brief), model, usage);
  let ending: Ending | undefined;
  while (!ending) ending = await agent.step();
  if ('status' in ending) attempt.save(file, { taskId: taskId || undefined, ...ending });
  else attempt.emit(ending);
}

class Agent {
  private readonly attempt: Attempt;
  private readonly tools: Tool[];
  private readonly usage: UsageTracker;
  private readonly model: Model;
  private readonly conversation: Conversation;
  private repeats = new Repeats();
  private nudges = 0;
  private restarts = 0;
  private malformed = 0;

  constructor(attempt: Attempt, brief: string, model: Model, usage: UsageTracker) {
    this.attempt = attempt;
    this.model = model;
    this.usage = usage;
    this.tools = toolsFor(attempt.job, brief, this.hasSmallContext);
    this.conversation = new Conversation(attempt, brief, this.tools);
  }

  /** Makes one model call and runs its tool calls. Limits are checked only here, so no paid reply is thrown away. */
  async step(): Promise<Ending | undefined> {
    const limit = this.usage.limitReached();
    if (limit) return this.giveUp(limit);
    this.conversation.hearMessages();
    if (this.usage.takeWarning()) this.conversation.tell(NOTES.wrapUp);
    const answer = await this.model.ask(this.conversation.prompt);
    switch (answer.type) {
      case 'reply':
        return this.act(answer.reply);
      case 'stop':
        return answer;
      case 'late':
        return this.giveUp('The time limit was reached while the model was answering.');
      case 'garbled':
        return this.discard();
      case 'full':
        return this.restart();
      case 'refused':
        return this.giveUp(`The model refused the task. ${answer.detail}`);
      case 'rejected':
        return this.rejected(answer.detail);
    }
  }

  private get hasSmallContext(): boolean {
    return (this.model.window.tokens ?? Number.POSITIVE_INFINITY) < SMALL_CONTEXT_TOKENS;
  }

  private rejected(detail: string): Ending | undefined {
    if (this.conversation.withdrawImages(`${NOTES.imageRefused} ${detail}`)) return undefined;
    if (this.conversation.justResumed) return this.restart();
    if (this.model.hasAnswered) return { ...this.giveUp(`The API rejected the request: ${detail}`), status: 'Error' };
    // Nothing that the model did is in this request yet, so every task's would be rejected too.
    return setup(
      `The API rejected the first request to ${this.attempt.job.model} (${detail}). Check "models" in the config, and the account's settings.`,
    );
  }

  private async act({ content, stopReason: reason, explanation = '' }: Reply): Promise<Ending | undefined> {
    if (reason === 'refusal') return this.giveUp(`The model refused the task. ${explanation}`.trim());
    if (reason === 'schema_enforcement_failed') return this.discard();
    const full = reason === 'model_context_window_exceeded';
    const cutOff = full || reason === 'max_tokens' ? content.at(-1) : undefined;
    // A hosted model does not make this mistake, and its server refuses a reply that has been changed.
    const repaired = cutOff || isHostedModel(this.attempt.job.model) ? undefined : withWrittenCalls(content);
    if (repaired === 'garbled') return this.discard();
    const { calls, text } = this.conversation.addReply(repaired ?? content);
    if (calls.length > 0 && text.trim() !== '') this.attempt.emit({ type: 'activity', text: headline(text, 300) });

    const outputs = await this.run(calls, cutOff);
    const report = outputs.findLast((output) => output.report)?.report;
    if (report) return this.finish(report);
    if (full) return this.restart();
    if (calls.length > 0) {
      this.nudges = 0;
      this.malformed = outputs.every(({ isMalformed }) => isMalformed) ? this.malformed + 1 : 0;
      if (this.malformed >= MOST_MALFORMED)
        return this.giveUp(`The model made no valid call in ${MOST_MALFORMED} replies.`);
      return this.watchRepeats(calls, outputs);
    }
    if (reason === 'pause_turn') return this.conversation.tell(NOTES.goOn);
    if (cutOff) return this.nudge(NOTES.replyCutOff);
    const inText = reportInText(text, this.attempt.job.outcomes);
    if (inText?.ok) return this.finish(inText.value);
    return this.nudge([inText?.problems[0]?.message, NOTES.noFinish].filter(Boolean).join(' '));
  }

  private async run(calls: ToolUseBlock[], cutOff: unknown): Promise<ToolOutput[]> {
    const share = Math.max(LEAST_TOOL_CHARACTERS, this.model.window.toolCharacters / calls.length);
    const room = Math.floor(Math.min(OUTPUT_CHARACTERS, share));
    const outputs: ToolOutput[] = [];
    for (const call of calls) {
      let output: ToolOutput =
        call === cutOff
          ? { text: NOTES.callCutOff, isError: true }
          : await callTool(this.tools, call, this.attempt, this.conversation.work, room);
      // This success was claimed before the model could see the failure.
      if (claimsSuccess(output.report) && outputs.some(({ isError }) => isError))
        output = { text: NOTES.afterFailure, isError: true };
      this.conversation.answer(call, output);
      outputs.push(output);
    }
    return outputs;
  }

  /** A result that was written before a message came would only be sent back. At a limit it stands, as it is paid for. */
  private finish(report: Report): Ending | undefined {
    if (this.usage.limitReached() || !this.conversation.hearMessages()) return report;
    this.repeats = new Repeats();
    return this.conversation.tell(NOTES.finishAgain);
  }

  private watchRepeats(calls: { name: string; input: unknown }[], outputs: ToolOutput[]): Ending | undefined {
    const { times, name } = this.repeats.count(calls);
    // Without this, neither the user nor the next attempt learns what the model could not get past.
    const refused = outputs.find(({ isError }, at) => isError && calls[at]?.name === name);
    const cause = refused ? ` It was told: ${headline(refused.text.trim(), 200)}` : '';
    if (times >= 3)
      return this.giveUp(`The model made the same ${name} call three times, with nothing new between.${cause}`);
    return times === 2 ? this.conversation.tell(NOTES.repeated) : undefined;
  }

  private discard(): Ending | undefined {
    return this.nudge(NOTES.discarded, ' Its last call was not valid JSON.');
  }

  private nudge(note: string, cause = ''): Ending | undefined {
    if (++this.nudges > MOST_NUDGES)
      return this.giveUp(`The model ended its turn three times and gave no result.${cause}`);
    return this.conversation.tell(note);
  }

  private restart(): Ending | undefined {
    const { tokens } = this.model.window;
    // A local server that does not tell its size has usually been left at a small default.
    const isSmall = tokens === undefined ? this.model.isLocal : this.hasSmallContext;
    const context = tokens === undefined ? 'context' : `${tokens} tokens of context`;
    if (this.conversation.isFresh && isSmall)
      return setup(`The brief does not fit in the ${context} that ${this.attempt.job.model} has. ${MORE_CONTEXT}`);
    if (this.conversation.isFresh) return this.giveUp("The brief alone fills the model's context window.");
    if (++this.restarts > MOST_RESTARTS) return this.giveUp(`The context window filled up ${this.restarts} times.`);
    this.attempt.emit({ type: 'activity', text: 'going on in a fresh conversation' });
    this.conversation.restart();
    this.repeats = new Repeats();
    return undefined;
  }

  private giveUp(why: string): Report {
    return partialReport(this.conversation.work, why);
  }
}

/**
 * Detects a model that is stuck in a loop. A new call resets every count, so running the tests after each new edit is
 * not a repeat, while cycling through old calls is.
 */
class Repeats {
  private readonly seen = new Set<string>();
  private readonly counts = new Map<string, number>();

  /** Takes one reply's calls, and names the one that has been made most often. */
  count(calls: { name: string; input: unknown }[]): { name: string; times: number } {
    const names = new Map(calls.map(({ name, input }) => [digestOf([name, input]), name]));
    if ([...names.keys()].some((key) => !this.seen.has(key))) this.counts.clear();
    let most = { name: '', times: 0 };
    for (const [key, name] of names) {
      const times = (this.counts.get(key) ?? 0) + 1;
      this.seen.add(key);
      this.counts.set(key, times);
      if (times > most.times) most = { name, times };
    }
    return most;
  }
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64');
}
