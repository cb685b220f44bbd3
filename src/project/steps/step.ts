import { refusal } from '../../base/problem.ts';
import type { Catalog } from '../../core/catalog/catalog.ts';
import type { ThreadEntry } from '../../core/engine/events.ts';
import { choiceOf } from '../../core/question/proposal.ts';
import type { Overview, Question, Result, Task } from '../../generated/formats.ts';
import type { Layout } from '../../store/layout.ts';
import { readQuestions } from '../../store/question-files.ts';

/** What a shipped step is given. A user's script finds the same through its environment: see docs/flows.md. */
export interface StepCall {
  /** The user's folder, which holds the live plan and the config. */
  layout: Layout;
  /** The task's workspace, which holds its change and its artifacts. */
  workspace: string;
  catalog: Catalog;
  overview: Overview;
  task: Task;
  /** The task's history, from TASKBUS_THREAD. */
  thread: readonly ThreadEntry[];
  /** The latest result of one of the task's modes, from TASKBUS_LAST_RESULT. */
  lastResult: Partial<Result>;
  /** The words after the step's name. */
  args: readonly string[];
}

/** The flow follows `outcome`, which must be one that the step lists there. */
export type StepResult = Omit<Result, 'taskId' | 'status'> & { outcome: string; summary: string };

/** A step that throws writes no result, and so has the outcome `fail`. */
export type BuiltInStep = (call: StepCall) => StepResult | Promise<StepResult>;

/** A step whose first argument says which of these it is. */
export function byFirstWord(steps: Record<string, BuiltInStep>): BuiltInStep {
  return (call) => {
    const [word = '', ...args] = call.args;
    const step = Object.hasOwn(steps, word) ? steps[word] : undefined;
    if (!step) throw refusal(`This step does not take "${word}".`, `It takes: ${Object.keys(steps).join(', ')}.`);
    return step({ ...call, args });
  };
}

/** Returns the tasks' proposals that the user has rejected, so that a step does not make them again. */
export function rejectedProposals(layout: Layout): Question[] {
  return readQuestions(layout).questions.filter(
    (question) => question.kind === 'proposal' && question.taskId !== undefined && choiceOf(question) === 'reject',
  );
}
