import type { Change, Proposal, Question, QuestionOption, Task } from '../generated/formats.ts';
import { readAnswer } from './questions.ts';
import { freshId, type State } from './state.ts';
import { planSubtasks } from './subtasks.ts';
import { headline, toList } from './text.ts';
import { note, report, type Turn, taskIn, update, withoutUndefined } from './turn.ts';

const REJECT: QuestionOption = { label: 'reject', description: 'Change nothing.' };

/** What is wrong with the subtasks that a result's proposals carry. */
export function proposalErrors(state: State, task: Task, proposals: readonly Proposal[]): string[] {
  return proposals.flatMap((proposal, index) =>
    optionsOf(proposal).flatMap(({ change }) => {
      const plan = change?.add_tasks && planSubtasks(state, task, change.add_tasks);
      return plan && !plan.ok ? plan.errors.map((error) => `proposals[${index}]: ${error}`) : [];
    }),
  );
}

/** Asks about each. The task goes on once all are settled and the subtasks that were accepted have finished. */
export function askProposals(turn: Turn, taskId: string, proposals: readonly Proposal[]): void {
  const questions = proposals.map(
    (proposal): Question =>
      withoutUndefined({
        id: `q-${freshId(turn.state)}`,
        taskId,
        kind: 'proposal',
        priority: taskIn(turn, taskId).priority ?? 'P3',
        question: proposal.question,
        options: optionsOf(proposal),
        answer: '',
        details: proposal.details,
        sure: proposal.sure,
        asked_at: new Date(turn.now).toISOString(),
      }),
  );
  for (const question of questions) {
    turn.effects.push({ type: 'ask', question });
    report(turn, { type: 'question_asked', taskId, question });
  }
  if (questions.length > 0) update(turn, taskId, { proposals: questions.map(({ id }) => id) });
}

/** The chosen option's change has been made. */
export function settleProposal(turn: Turn, { id, taskId, question }: Question, answer: string): void {
  turn.effects.push({ type: 'closeQuestion', id, why: 'answered' });
  report(turn, { type: 'question_answered', taskId, questionId: id, answer, by: 'person' });
  const open = turn.state.graph.tasks.get(taskId ?? '')?.progress?.proposals;
  if (taskId === undefined || !open?.includes(id)) return;
  note(turn, taskId, { kind: 'answer', text: answer.trim(), questions: [question] });
  update(turn, taskId, { proposals: open.length > 1 ? open.filter((other) => other !== id) : undefined });
}

/** The option that an answer chooses. */
export function chosenOption(question: Question, answer: string): QuestionOption | undefined {
  const choice = readAnswer(question, answer)?.choice;
  return question.options?.find(({ label }) => label === choice);
}

/** The label of the option that a question's own answer chooses. */
export function choiceOf(question: Question): string | undefined {
  return readAnswer(question, question.answer ?? '')?.choice;
}

/** What choosing an option would do, taken from the change itself and not from the proposer's words. Shows every command. */
export function changeLines({
  add_tasks: added = [],
  edit_tasks: edited = [],
  write_files: files = [],
}: Change): string[] {
  return [
    ...added.flatMap(({ description, delegation_details: details, ...own }) => [
      `adds the task "${headline(description, 100)}"`,
      ...commandsIn({ ...own, ...details }),
    ]),
    ...edited.flatMap(({ taskId, status, was: _, basis: __, specs: ___, ...fields }) => [
      ...(status ? [`sets ${taskId} to ${status}`] : []),
      ...(Object.keys(fields).length > 0 ? [`changes the ${Object.keys(fields).join(', ')} of ${taskId}`] : []),
      ...commandsIn(fields.delegation_details),
    ]),
    ...files.map(({ path, content }) => `${content === undefined ? 'deletes' : 'writes'} ${path}`),
  ];
}

/** The commands that a task would run without the config having named them. */
export function commandsOf({ verify, flow }: Task['delegation_details'] = {}): string[] {
  const steps = typeof flow === 'object' ? Object.values(flow.steps) : [];
  return [...toList(verify), ...steps.flatMap((step) => step.run ?? [])];
}

function commandsIn(details: Task['delegation_details']): string[] {
  return commandsOf(details).map((command) => `  which runs: ${command}`);
}

function optionsOf({ options, planned_subtasks: planned }: Proposal): QuestionOption[] {
  const offered = options?.length ? options : [{ label: 'approve', planned_subtasks: planned }];
  const carried = offered.map(
    ({ planned_subtasks: tasks, ...option }): QuestionOption =>
      tasks?.length ? { ...option, change: { add_tasks: tasks } } : option,
  );
  // A person can always say no.
  return carried.length > 1 && carried.some(({ change }) => !change) ? carried : [...carried, REJECT];
}
