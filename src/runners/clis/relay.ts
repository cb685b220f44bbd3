import { closeSync, existsSync, openSync } from 'node:fs';
import { execa, type Options } from 'execa';
import type { AgentEvent } from '../../agent/protocol.ts';
import { resultTextIn } from '../../core/report/result.ts';
import { apiKeys, mask } from '../../platform/api-keys.ts';
import { addToBudget, type Budget, budgetStop } from '../../platform/budget-file.ts';
import { writeDurably } from '../../platform/files.ts';
import { endOf, OutputTail } from '../output-tail.ts';
import { Interpreter, type Reading } from './interpreter.ts';
import { AGENT_CLIS } from './known.ts';
import { stopFor } from './stops.ts';

const TICK_MS = 100;
const MOST_CHARACTERS = 3000;

export interface RelayJob extends Reading {
  /** The program, and any arguments that come before the runner's. */
  program: string[];
  budget: Budget;
  /** Where the program's own output is kept, and the file that this process's standard error goes to. */
  output: string;
  errors: string;
}

/**
 * Stands between an agent CLI and the coordinator, as the attempt's process, so that the result is written and the
 * spend counted whether or not a coordinator lives. Returns the exit code.
 */
export async function relay(job: RelayJob, resultPath: string): Promise<number> {
  const { env } = process;
  const secrets = apiKeys();
  const emit = (event: AgentEvent): void => {
    if (event.type === 'usage' && event.usage.cost_usd) addToBudget(job.budget, event.usage.cost_usd);
    process.stdout.write(`${mask(JSON.stringify(event), secrets)}\n`);
  };
  const heard = new Interpreter(job, { env, folder: process.cwd(), emit, budgetStop: () => budgetStop(job.budget) });
  const { exitCode, startFailure } = await runProgram(job, heard);

  const result = heard.failure ? undefined : resultTextIn(heard.answer, env.TASKBUS_TASK_ID);
  if (result !== undefined && !existsSync(resultPath)) writeDurably(resultPath, mask(result, secrets));
  if (existsSync(resultPath)) return exitCode;

  const { title } = AGENT_CLIS[job.name];
  // One that fails before its first line says why on standard error, last.
  const complaint = exitCode === 0 ? '' : endOf(job.errors, MOST_CHARACTERS, secrets);
  const failures = heard.failure ? [heard.failure] : complaint.split('\n').map((message) => ({ message }));
  const stop = startFailure
    ? ({ type: 'stop', reason: 'setup', detail: `${title} cannot be started: ${startFailure}` } as const)
    : (heard.stop ?? failures.map((failure) => stopFor(job.name, failure, Date.now())).findLast(Boolean));
  if (stop) emit(stop);
  else if (heard.failure) console.error(mask(`${title} failed: ${heard.failure.message}`, secrets));
  else if (heard.answer)
    console.error(mask(`Its final answer held no JSON result:\n${heard.answer.slice(-MOST_CHARACTERS)}`, secrets));
  return exitCode;
}

/** Its output goes to a file: through a pipe, some of these programs lose the end of it when they exit. */
async function runProgram(job: RelayJob, heard: Interpreter): Promise<{ exitCode: number; startFailure?: string }> {
  const [file = '', ...leading] = job.program;
  const { args, env } = AGENT_CLIS[job.name].command(job, process.env);
  const output = openSync(job.output, 'w');
  const stdio = ['inherit', output, 'inherit'] as unknown as Options['stdio'];
  const child = execa(file, [...leading, ...args], { env, stdio, reject: false, windowsHide: true });
  closeSync(output);

  const tail = new OutputTail(job.output);
  const take = (line: string): void => heard.take(line);
  const ticker = setInterval(() => {
    // Any output is a sign of life, also that which makes no event.
    if (tail.read(take)) process.stdout.write('\n');
    if (heard.stop) child.kill();
  }, TICK_MS);
  const ended = await child;
  clearInterval(ticker);
  tail.finish(take);
  return { exitCode: ended.exitCode ?? 1, startFailure: child.pid === undefined ? ended.originalMessage : undefined };
}
