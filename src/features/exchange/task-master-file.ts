import { didYouMean, type ValuePath } from '../../base/problem.ts';
import type { ReaderProblem } from '../../formats/places.ts';
import { type Fields, isFields, own } from '../../formats/values.ts';

/** A task or subtask of a Task Master file. */
export interface Entry {
  /** As Task Master writes it: `3`, or `3.1` for a subtask. */
  id: string;
  title: string;
  fields: Fields;
  path: ValuePath;
  parent?: Entry;
}

const DEFAULT_TAG = 'master';

/** The entries of one tag, each parent before its subtasks. A legacy file is all one tag. */
export function entriesOf(
  written: unknown,
  wanted?: string,
): { tag: string; entries: Entry[]; faults: ReaderProblem[] } {
  const legacy = Array.isArray(own(written, 'tasks'));
  const tags = legacy
    ? [DEFAULT_TAG]
    : Object.keys(isFields(written) ? written : {}).filter((key) => Array.isArray(own(own(written, key), 'tasks')));
  const tag = wanted ?? (tags.length === 1 ? tags[0] : undefined) ?? DEFAULT_TAG;
  if (!tags.includes(tag)) return { tag, entries: [], faults: [tagFault(tags, wanted)] };

  const faults: ReaderProblem[] = [];
  const others = tags.filter((other) => other !== tag);
  if (wanted === undefined && others.length > 0) {
    const message = `Only the tag "${tag}" was read. The file also has: ${others.join(', ')}.`;
    faults.push({ path: [], severity: 'warning', message, remedy: 'Import each of those with --tag.' });
  }
  const entries = new Map<string, Entry>();
  const collect = (list: unknown, listPath: ValuePath, parent?: Entry): void => {
    if (!Array.isArray(list)) {
      faults.push({ path: listPath, message: `The subtasks of task ${parent?.id} are not a list.` });
      return;
    }
    for (const [index, fields] of list.entries()) {
      const entry = entryOf(fields, [...listPath, index], parent);
      if ('message' in entry) faults.push(entry);
      else if (entries.has(entry.id)) {
        const message = `The id ${entry.id} is used twice.`;
        faults.push({ path: [...entry.path, 'id'], message, remedy: 'Give one of the two another id.' });
      } else {
        entries.set(entry.id, entry);
        collect(entry.fields.subtasks ?? [], [...entry.path, 'subtasks'], entry);
      }
    }
  };
  collect(own(legacy ? written : own(written, tag), 'tasks'), legacy ? ['tasks'] : [tag, 'tasks']);
  return { tag, entries: [...entries.values()], faults };
}

/** A field's text. Task Master's files are written by models, which sometimes give a list. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  return (isFields(value) ? JSON.stringify(value) : String(value ?? '')).trim();
}

function entryOf(fields: unknown, path: ValuePath, parent: Entry | undefined): Entry | ReaderProblem {
  const written = textOf(own(fields, 'id'));
  if (!isFields(fields) || written === '') {
    return {
      path,
      message: 'This entry is not a Task Master task: it has no id.',
      remedy: 'Give it one, or remove it.',
    };
  }
  const id = parent && !written.startsWith(`${parent.id}.`) ? `${parent.id}.${written}` : written;
  return { id, title: textOf(fields.title) || textOf(fields.description) || `Task ${id}`, fields, path, parent };
}

function tagFault(tags: string[], wanted: string | undefined): ReaderProblem {
  if (tags.length === 0) {
    const message = 'The file is not a Task Master plan: it has no list of tasks, at the top or under a tag.';
    return { path: [], message, remedy: 'Task Master keeps its plan in .taskmaster/tasks/tasks.json.' };
  }
  const remedy = (wanted && didYouMean(wanted, tags)) ?? `Choose one with --tag: ${tags.join(', ')}.`;
  const message = wanted
    ? `The file has no tag "${wanted}".`
    : `The file has several tags, and none is "${DEFAULT_TAG}".`;
  return { path: [], message, remedy };
}
