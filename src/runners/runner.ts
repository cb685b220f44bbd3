import type { AgentEvent } from '../agent/protocol.ts';
import type { Config, Mode } from '../core/catalog/catalog.ts';
import type { ModeWork } from '../core/engine/events.ts';
import type { Task } from '../generated/formats.ts';
import { parseLine } from '../platform/json-lines.ts';
import type { AttemptFiles } from '../store/attempt-files.ts';

/** Who makes an attempt. Starting, watching, adopting and stopping the process is the same for all of them. */
export interface Runner {
  /** Why it cannot work on this machine, with the remedy. Looks only at what costs nothing to look at. */
  obstacle(inPlace?: boolean): string | undefined;
  /** The program to start in the workspace, with the brief on its standard input. */
  program(assignment: Assignment): Promise<Program>;
  /** What a line of its standard output says. */
  readLine(line: string): AgentEvent[];
  /** The result is given through a tool of the runner's own, and the brief should not ask for a file. */
  readonly reportsBy: 'tool' | 'answer' | 'file' | 'claim';
  /** Whether `taskbus ask` cannot work from an attempt in this mode, so that the brief should not offer it. */
  cannotAsk?(mode: Mode): boolean;
  /** Nothing is built or run in the workspace, which therefore needs no `setup`. */
  readonly worksElsewhere?: boolean;
}

export interface Assignment {
  config: Config;
  mode: Mode;
  work: ModeWork;
  /** Absent in a consultation. */
  task?: Task;
  outcomes: string[];
  files: AttemptFiles;
  /** Those of the interrupted attempt that this one continues. */
  continues?: AttemptFiles;
  budget: { usd: number; file: string };
  seconds: number;
  /** There is no live plan on this machine to put questions to. */
  onWorker?: boolean;
  notice(text: string): void;
}

export interface Program {
  file: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Ends with the process that starts it, since no other would adopt it. */
  tethered?: boolean;
}

/** `readLine` for a program of taskbus's own, which prints its events as JSON Lines. */
export function readAgentEvent(line: string): AgentEvent[] {
  const event = parseLine<AgentEvent>(line);
  return event ? [event] : [];
}
