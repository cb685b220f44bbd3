import type { Question } from '../../generated/formats.ts';
import { type Consent, runChore, startChore } from '../../project/run/run-chore.ts';
import type { Call } from '../command.ts';
import { displayed } from './run.ts';

export interface ChoreFlags {
  inPlace?: boolean;
  budget?: number;
  approve?: Consent;
}

export async function choreCommand(
  call: Call,
  flow: string,
  { inPlace, budget, approve }: ChoreFlags,
): Promise<number> {
  const layout = call.project();
  const options = { inPlace, budgetUsd: budget };
  const { taskId, isTaken } = await startChore(layout, flow, options, approve);
  if (isTaken) {
    await call.show(
      { taskId, coordinator_running: true },
      () => `${taskId} is in the plan. The run takes it from here.`,
    );
    return 0;
  }
  const prompts = call.mayPrompt();
  return displayed(call, prompts, async (display, signal) => {
    const ask = prompts ? (question: Question) => display.ask(question, signal) : undefined;
    return (await runChore(layout, flow, taskId, { ...options, signal, ask, onEvent: display.take })).exit_code;
  });
}
