import { messageOf } from '../../base/problem.ts';
import type { Attempt } from '../attempt.ts';
import { clip, shorten } from '../clip.ts';
import type { AgentJob } from '../protocol.ts';
import { recordStep, type Work } from '../work.ts';
import { ask } from './ask.ts';
import { edit, write } from './change.ts';
import { list, search } from './find.ts';
import { finishTool } from './finish.ts';
import { read } from './read.ts';
import { shell } from './shell.ts';
import { malformed, OUTPUT_CHARACTERS, type Tool, type ToolOutput } from './tool.ts';

export type { Tool };

const STEP_CHARACTERS = 120;

export function toolsFor(job: AgentJob, brief?: string, isContextSmall = false): Tool[] {
  const writing = job.edit.length > 0 ? [write, edit] : [];
  return [
    ...(job.readsNothing ? [] : [read, list, search]),
    ...writing,
    ...(job.shell ? [shell] : []),
    ...(job.mayAsk ? [ask] : []),
    finishTool(job.outcomes, brief, isContextSmall),
  ];
}

/** Runs a call and records it in `work`. It never throws, and its text is masked, bounded and not empty. */
export async function callTool(
  tools: Tool[],
  { name, input }: { name: string; input: unknown },
  attempt: Attempt,
  work: Work,
  room = OUTPUT_CHARACTERS,
): Promise<ToolOutput> {
  const { command, pattern, path, question } = (input ?? {}) as Record<string, unknown>;
  const subject = [command, pattern, path, question].find((field) => typeof field === 'string') ?? '';
  const step = shorten(attempt.mask(`${name} ${subject}`).replace(/\s+/g, ' ').trim(), STEP_CHARACTERS);
  attempt.emit({ type: 'activity', text: step, isCall: true });
  let output: ToolOutput;
  try {
    const tool = tools.find(({ definition }) => definition.name === toolName(name));
    const offered = tools.map(({ definition }) => definition.name).join(', ');
    output = tool
      ? await tool.run(input, attempt, room)
      : malformed(`This attempt has no tool "${name}". It has ${offered}.`);
  } catch (error) {
    output = { text: messageOf(error), isError: true };
  }
  recordStep(work, output.isError ? `${step} (failed)` : step);
  if (output.changed && !work.changed.includes(output.changed)) work.changed.push(output.changed);
  return { ...output, text: clip(attempt.mask(output.text), room) || '(no output)' };
}

/** Weak models write `Read` or `functions.read`. */
function toolName(written: string): string {
  return written.toLowerCase().replace(/^\w+\./, '');
}
