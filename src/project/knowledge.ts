import { LIMITS } from '../base/limits.ts';
import { type Problem, refusal, valueOrThrow } from '../base/problem.ts';
import { loadCatalog } from '../catalog/load-catalog.ts';
import { loadConfig } from '../catalog/load-config.ts';
import { findTask } from '../core/plan/find-task.ts';
import { confidenceOf } from '../core/report/result.ts';
import { readNotes } from '../knowledge/notes.ts';
import { kindFromAgent, type SavedNote, saveNote } from '../knowledge/save.ts';
import { searchNotes } from '../knowledge/search.ts';
import type { Layout } from '../store/layout.ts';
import { readPlan } from '../store/plan-file.ts';
import { findLiveProject } from './find-project.ts';

export interface FoundNote {
  /** From the project's folder, or absolute if it is another project's. */
  file: string;
  title: string;
  text: string;
  date: string;
  kind?: string;
  taskId?: string;
  confidence?: number;
}

export interface NewNote {
  title: string;
  text: string;
  /** Its folder. */
  theme?: string;
  /** background, example, edge-case, fact or another word, except decision. With none it suits every mode. */
  kind?: string;
  taskId?: string;
  /** 0 to 100, or high, medium or low. */
  confidence?: number | string;
}

/** The notes that bear on `query`, the most relevant first; with an empty query, the newest. Spends nothing. */
export function searchKnowledge(
  given: Layout,
  query: string,
  { limit = 5 }: { limit?: number } = {},
): { matches: FoundNote[]; problems: Problem[] } {
  if (!Number.isInteger(limit) || limit < 1) throw refusal('The limit must be a whole number, 1 or more.');
  const layout = findLiveProject(given.root);
  const { notes, problems } = readNotes(layout, valueOrThrow(loadConfig(layout)).knowledge_folders);
  const found =
    query.trim() === ''
      ? notes.toSorted((a, b) => b.date.localeCompare(a.date)).slice(0, limit)
      : searchNotes(notes, query, { limit, typed: true });
  const matches = found.map(
    ({ file, title, text, date, kind, task, confidence }): FoundNote => ({
      ...{ file, title, text, date },
      ...{ kind, taskId: task, confidence },
    }),
  );
  return { matches, problems };
}

/** Saves a note, or merges it with its duplicate. Only a near duplicate costs anything: one call of the cheap model. */
export async function saveKnowledge(given: Layout, note: NewNote): Promise<SavedNote> {
  const [title = '', text = ''] = [note.title, note.text].map((part) => part.trim());
  if (title === '' || text === '') throw refusal('A note needs a title and a text.');
  if (Buffer.byteLength(text) > LIMITS.noteBytes)
    throw refusal(`The note is longer than ${LIMITS.noteBytes} bytes.`, 'Save one point a note.');
  const confidence = confidenceOf(note.confidence);
  if (confidence === undefined && note.confidence !== undefined)
    throw refusal(`"${note.confidence}" is not a confidence.`, 'Give 0 to 100, or high, medium or low.');

  const layout = findLiveProject(given.root);
  const catalog = valueOrThrow(loadCatalog(layout));
  const taskId = note.taskId && findTask(readPlan(layout).overview.tasks, note.taskId).taskId;
  const [{ consulting }, { mergeNote }, { maskSecrets }] = await Promise.all([
    import('../attempts/consultations/from-command.ts'),
    import('../attempts/consultations/merge-notes.ts'),
    import('../checks/secrets.ts'),
  ]);
  const words = { title: await maskSecrets(title), text: await maskSecrets(text) };
  const draft = { ...words, theme: note.theme, kind: kindFromAgent(note.kind), task: taskId, confidence };
  return consulting({ layout, catalog, taskId }, (consulter) =>
    mergeNote(consulter, saveNote(layout, draft), new AbortController().signal),
  );
}
