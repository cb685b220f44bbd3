import type { AgentEvent } from '../../agent/protocol.ts';
import { headline } from '../../base/text.ts';
import type { Tokens } from '../../core/report/prices.ts';
import type { Tier } from '../../generated/formats.ts';

/** Another maker's coding agent: how to start it headless, and how to read what it prints. */
export interface AgentCli {
  title: string;
  install: string;
  /** What to do when it is not logged in. */
  login: string;
  /** The variables from which it takes a key that is paid by the token. */
  keys: string[];
  /** Arguments with which it exits with 0 if it is logged in, at no cost. */
  loginProbe?: string[];
  /** Its commands reach neither the network nor the user's folder. */
  isSandboxed?: boolean;
  /** It ends with what the whole attempt cost. */
  givesTotal?: boolean;
  /** The brief goes to its standard input. */
  command(job: CliJob, env: NodeJS.ProcessEnv): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Reads one attempt's output, a JSON line at a time. */
  reader(job: CliJob, env: NodeJS.ProcessEnv): (line: never) => Said[];
}

export interface CliJob {
  tier: Tier;
  /** The model that the config names for the tier, if it names one. */
  model?: string;
  role: { text: string; file: string };
  /** Globs of `*` and `**` alone. */
  edit: string[];
  shell: boolean;
  /** The user's own, from the config. */
  args: string[];
}

/** What a line of an agent CLI's output says. */
export type Said =
  | Extract<AgentEvent, { type: 'activity' | 'busy' }>
  /** With no `cost`, the tokens are priced by their model. */
  | { type: 'used'; model?: string; tokens: Tokens; cost?: number }
  /** The same for the whole attempt, whatever was reported call by call. */
  | { type: 'total'; model?: string; tokens: Tokens; cost: number }
  | { type: 'subscription' }
  /** Another model call comes next, so this is where a spent budget ends the attempt. */
  | { type: 'continuing' }
  /** The last one is its final answer. */
  | { type: 'answer'; text: string }
  /** `hopeless`: it would go on trying, to no purpose. */
  | ({ type: 'failed'; hopeless?: boolean } & CliFailure);

export interface CliFailure {
  message: string;
  /** Of the model server's reply. */
  status?: number;
  /** When a usage limit ends, in milliseconds since 1970. */
  resetsAt?: number;
}

export const EFFORT: Record<Tier, string> = { cheap: 'low', standard: 'medium', smart: 'high' };

const SUBJECTS = ['command', 'file_path', 'filePath', 'pattern', 'path', 'dir_path', 'url', 'query'];

/** A tool call as one line for the live view. */
export function toolActivity(tool: string, input: Record<string, unknown> = {}): Said {
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  return { type: 'activity', text: `${tool} ${subject ?? ''}` };
}

/** What the agent says between its tool calls is shown too, unless it is the result. */
export function spoken(text: string): Said[] {
  if (text.trim() === '') return [];
  const isResult = /^(```|\{)/.test(headline(text));
  return [{ type: 'answer', text }, ...(isResult ? [] : [{ type: 'activity', text } as const])];
}
