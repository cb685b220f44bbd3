import { loadCatalog } from '../catalog/load-catalog.ts';
import { digestOf } from '../core/digest.ts';
import { refusal, valueOrThrow } from '../core/problem.ts';
import { chosenOption } from '../core/proposals.ts';
import type { RunEvent } from '../core/run-event.ts';
import { withoutUndefined } from '../core/turn.ts';
import type { Question } from '../generated/formats.ts';
import { checkFileChanges, makeFileChanges } from '../store/file-changes.ts';
import type { Layout } from '../store/layout.ts';
import { readPlan } from '../store/plan-file.ts';
import { editPlan } from '../store/plan-writes.ts';
import { readQuestions, writeQuestion } from '../store/question-files.ts';
import { changedPlan } from './plan-change.ts';
import { resultDigests } from './set-status.ts';

export type Proposing = Pick<Question, 'question' | 'details' | 'priority' | 'sure'> &
  Required<Pick<Question, 'options'>> & {
    /** Who proposes, such as `impact`. It starts the question's id. */
    source: string;
    /** What the proposal is about. The same matter is never proposed twice, also once it has been rejected. */
    matter: unknown;
  };

/** Puts a proposal that belongs to no task in the inbox. `isNew` is false if it was made before. */
export function propose(
  layout: Layout,
  { source, matter, ...asking }: Proposing,
): { question: Question; isNew: boolean } {
  const id = `${source}-${digestOf(matter).slice(0, 8)}`;
  const earlier = readQuestions(layout).questions.find((question) => question.id === id);
  if (earlier) return { question: earlier, isNew: false };
  const question: Question = withoutUndefined({
    id,
    kind: 'proposal',
    ...asking,
    answer: '',
    asked_at: new Date().toISOString(),
  });
  writeQuestion(layout, question);
  return { question, isNew: true };
}

/** Throws the TaskbusError that `applyProposal` would, and changes nothing. */
export function checkProposal(layout: Layout, question: Question, answer: string): void {
  const { change = {} } = optionOf(question, answer);
  checkFileChanges(layout, change.write_files ?? []);
  changedPlan(readPlan(layout), valueOrThrow(loadCatalog(layout)), question, change, () => undefined);
}

/** Makes the change that the chosen option carries: all of it, or with a TaskbusError none. Safe to repeat. */
export async function applyProposal(layout: Layout, question: Question, answer: string): Promise<RunEvent[]> {
  const { change } = optionOf(question, answer);
  if (!change) return [];
  const catalog = valueOrThrow(loadCatalog(layout));
  const oldResultOf = await resultDigests(layout);
  const files = change.write_files ?? [];
  checkFileChanges(layout, files);
  const { value: events, notes } = await editPlan(layout, (view) =>
    changedPlan(view, catalog, question, change, oldResultOf),
  );
  return [
    ...events,
    ...[...notes, ...makeFileChanges(layout, files)].map((text): RunEvent => ({ type: 'notice', text })),
  ];
}

function optionOf(question: Question, answer: string): NonNullable<Question['options']>[number] {
  const option = chosenOption(question, answer);
  if (option) return option;
  const labels = (question.options ?? []).map(({ label }) => label);
  throw refusal(`"${answer}" does not answer ${question.id}.`, `Choose one of: ${labels.join(', ')}.`);
}
