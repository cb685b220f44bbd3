import { digestOf } from '../../base/digest.ts';
import { TaskbusError } from '../../base/problem.ts';
import { definitionDigest, definitionOf, titleOf } from '../../core/plan/definition.ts';
import { buildGraph } from '../../core/plan/graph.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { proposerOf } from '../../core/question/proposal.ts';
import { isAnswered } from '../../core/question/question.ts';
import type { Question, Task } from '../../generated/formats.ts';
import { landedFiles } from '../../git/history/task-commits.ts';
import { checkProposal, type Proposing, propose } from '../../questions/proposals.ts';
import { keepTexts } from '../../store/definition-texts.ts';
import { fingerprint } from '../../store/file-changes.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { closeQuestion, readQuestions } from '../../store/question-files.ts';
import { ResultFiles } from '../../store/result-files.ts';
import { ensureRunFolder } from '../../store/run-folder.ts';
import { readThread } from '../../store/threads.ts';
import { type Edit, editsSince } from './edits-since.ts';
import { assess, type Impact } from './proposal.ts';

export interface Impacts {
  changes: Impact[];
  /** Cancelled tasks whose blocker has cleared. */
  cleared: string[];
  /** The proposals about these that wait for the user. A dry run's are in no inbox. */
  questions: Question[];
}

/** Finds the edits that work rests on, and the cancelled tasks that could now run, and asks about each. */
export async function impact(
  layout: Layout,
  { dryRun = false, onAsked }: { dryRun?: boolean; onAsked?(question: Question): void } = {},
): Promise<Impacts> {
  const { overview, archived } = readPlan(layout);
  const graph = buildGraph(overview.tasks);
  const edits = await editsSince(layout, overview.tasks);
  const filesOf = edits.length > 0 ? await fileFinder(layout) : () => [];
  const assessed = edits.map((edit) => assess(layout, graph, edit, filesOf));
  const cleared = clearedTasks(graph.tasks, archived);
  if (!dryRun) {
    withdrawOutdated(layout);
    keepNewTexts(layout, edits);
  }
  const made = [...assessed.map(({ proposing }) => proposing), ...cleared.map(revivalProposal)].map((proposing) =>
    propose(layout, proposing, dryRun),
  );
  for (const { question, isNew } of made) if (isNew) onAsked?.(question);
  const questions = made.map(({ question }) => question).filter(({ closed }) => !closed);
  return {
    changes: assessed.map((one) => one.impact),
    cleared: questions.flatMap(
      (question) => (proposerOf(question) === 'revive' && question.options?.[0]?.change?.edit_tasks?.[0]?.taskId) || [],
    ),
    questions,
  };
}

export function revivalProposal(task: Task): Proposing {
  const { taskId, progress } = task;
  return {
    source: 'revive',
    matter: [taskId, progress?.blocker, progress?.obeyed],
    question: `"${titleOf(task)}" was cancelled while it waited for ${progress?.blocker}, which is now finished. Take it up again?`,
    options: [
      {
        label: 'approve',
        change: { edit_tasks: [{ taskId, status: 'Pending', was: { status: digestOf('Cancelled') } }] },
      },
      { label: 'reject', description: 'Leave it cancelled.' },
    ],
  };
}

export function openImpactQuestions(layout: Layout): Question[] {
  return readQuestions(layout).questions.filter(
    (question) =>
      ['impact', 'revive'].includes(proposerOf(question) ?? '') && !question.closed && !isAnswered(question),
  );
}

/** Closes the proposals whose text has since been edited again, or put back by hand. */
function withdrawOutdated(layout: Layout): void {
  for (const question of openImpactQuestions(layout)) {
    try {
      for (const { label } of question.options ?? []) checkProposal(layout, question, label);
    } catch (error) {
      if (!(error instanceof TaskbusError)) throw error;
      closeQuestion(layout, question.id, 'out of date');
    }
  }
}

/** Keeps the new texts, because an accepted edit is what the next edit is compared with. */
function keepNewTexts(layout: Layout, edits: readonly Edit[]): void {
  ensureRunFolder(layout);
  keepTexts(
    layout,
    edits.map((edit) =>
      edit.kind === 'task'
        ? { digest: definitionDigest(edit.task), text: JSON.stringify(definitionOf(edit.task)) }
        : { digest: fingerprint(edit.after) ?? '', text: edit.after ?? '' },
    ),
  );
}

/** The files in a task's commits, or else those that its results name. */
async function fileFinder(layout: Layout): Promise<(task: Task) => string[]> {
  const landed = await landedFiles(layout.root);
  const results = new ResultFiles(layout);
  const reported = (taskId: string): string[] => [
    ...readThread(layout, taskId).flatMap((entry) => (entry.wrote && entry.outputs) || []),
    ...(results.resultOf(taskId)?.output_references ?? []),
  ];
  return ({ taskId }) => landed.get(taskId) ?? reported(taskId);
}

/** Returns the cancelled tasks whose blocker has finished or been archived. */
export function clearedTasks(tasks: ReadonlyMap<string, Task>, archived: ReadonlySet<string>): Task[] {
  return [...tasks.values()].filter(({ status, progress }) => {
    if (status !== 'Cancelled' || progress?.blocker === undefined) return false;
    const blocker = tasks.get(progress.blocker);
    return blocker ? isDone(blocker) : archived.has(progress.blocker);
  });
}
