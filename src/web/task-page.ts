import { TaskbusError } from '../base/problem.ts';
import { shellWord, toList } from '../base/text.ts';
import type { Catalog } from '../core/catalog/catalog.ts';
import { titleOf } from '../core/plan/definition.ts';
import { descendantsOf } from '../core/plan/graph.ts';
import { outlineOf } from '../core/plan/outline.ts';
import { hasUnreleasedPlan } from '../core/plan/progress.ts';
import { withRevisions } from '../core/plan/requests.ts';
import { isClosed, isDone } from '../core/plan/statuses.ts';
import { proofOf } from '../core/report/proof.ts';
import type { Task } from '../generated/formats.ts';
import { editDigest } from '../project/edit/edit-task.ts';
import { diff } from '../project/edit/review.ts';
import { findArtifact } from '../project/read/artifacts.ts';
import { show } from '../project/read/show.ts';
import { evidenceOf, isEvidence } from '../project/read/work-summary.ts';
import { readJournal } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import type { AttemptIndex } from './attempt-index.ts';
import { taskCards } from './cards.ts';
import type { ProjectView } from './project-view.ts';
import type { EditableTask, TaskPage, TaskProof } from './protocol.ts';

const MOST_DIFF_CHARACTERS = 2_000_000;

/** Works from the last good plan, so that a task can be opened while the file is broken. */
export async function taskPage(
  layout: Layout,
  view: ProjectView,
  attempts: AttemptIndex,
  id: string,
): Promise<TaskPage> {
  const { catalog } = view;
  const { tasks, graph } = view.read();
  const task = await show(layout, id, tasks);
  const { taskId, progress } = task;
  const own = graph.tasks.get(taskId) ?? task;
  const family = withRevisions(graph, own);
  const { flow, suggested_mode: mode = catalog?.config.default_mode } = task.delegation_details ?? {};
  const paths = new Set([
    ...task.thread.flatMap(({ outputs }) => outputs ?? []),
    ...(task.result?.output_references ?? []),
  ]);
  // A subtask that has had an attempt may hold work that has yet to land.
  const hasChange =
    task.kept_work ||
    family.some((one) => one.progress?.commit || one.progress?.running || (one !== own && one.progress?.attempts));
  const planned = hasUnreleasedPlan(own) ? descendantsOf(graph, taskId).filter((one) => !isClosed(one)) : undefined;
  return {
    ...task,
    ...(isDone(task) ? evidenceOf(task, readJournal(layout, { task, keep: isEvidence })) : { evidence: [] }),
    flow: typeof flow === 'string' ? catalog?.flows.get(flow) : (flow ?? { steps: { work: { mode } } }),
    ...(hasChange ? await diffOf(layout, taskId, tasks) : { diff: '' }),
    outputs: [...paths].map((path) => ({ path, is_artifact: findArtifact(layout, path) !== undefined })),
    attempts: attempts.of(own),
    proofs: family.filter(isDone).map(proofFor),
    family: progress?.origin === 'request' || task.archived ? taskCards(layout, graph, family, catalog) : undefined,
    editable: task.status === 'Pending' && !task.archived ? editable(own, own.parentTaskId ?? '', catalog) : undefined,
    plan: planned?.map((one) => editable(one, taskId, catalog)),
  };
}

function proofFor(task: Task): TaskProof {
  return { taskId: task.taskId, title: titleOf(task), ...task.progress?.evidence, ...proofOf(task) };
}

function editable(task: Task, plannerId: string, catalog: Catalog | undefined): EditableTask {
  const { taskId, description = '', dependencies = [], delegation_details: details = {} } = task;
  // The form has fields for the rest of what the outline would say.
  const bare = { ...task, dependencies: [], delegation_details: { ...details, acceptance_criteria: undefined } };
  return {
    taskId,
    description,
    details: details.description,
    criteria: toList(details.acceptance_criteria),
    dependencies,
    rights: outlineOf([bare], plannerId, { catalog })
      .slice(2)
      .map((line) => line.trim()),
    digest: editDigest(task),
  };
}

async function diffOf(layout: Layout, taskId: string, tasks: Task[]): Promise<Pick<TaskPage, 'diff' | 'diff_note'>> {
  try {
    const whole = (await diff(layout, taskId, {}, tasks)).diff;
    if (whole.length <= MOST_DIFF_CHARACTERS) return { diff: whole };
    const start = whole.slice(0, whole.lastIndexOf('\n', MOST_DIFF_CHARACTERS));
    return {
      diff: start,
      diff_note: `This is only the start of the change. For all of it: taskbus diff ${shellWord(taskId)}`,
    };
  } catch (error) {
    if (!(error instanceof TaskbusError)) throw error;
    return { diff: '', diff_note: error.message };
  }
}
