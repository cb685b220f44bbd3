import { LIMITS } from '../../base/limits.ts';
import { accepted, type Parsed, type Problem, refused } from '../../base/problem.ts';
import { someOf } from '../../base/text.ts';
import { repeatsIn } from '../../core/plan/appended-twice.ts';
import { graphProblems, hasCycle, idProblems, isSoundGraph } from '../../core/plan/graph-problems.ts';
import { idKey } from '../../core/plan/ids.ts';
import type { Overview, Task } from '../../generated/formats.ts';
import { validate } from '../../generated/validate-overview.js';
import { skipBlank, valueAt } from '../json/scan.ts';
import { locateInJson, parseStrict, readJson } from '../json/source.ts';
import { located, placerOf, type ReaderProblem } from '../places.ts';
import { conform, versionProblem } from '../schema/conform.ts';
import { type Fields, isFields, own, sameValue, without } from '../values.ts';
import { findTaskHolder, OVERVIEW_FILE } from './layout.ts';
import { type Links, resolveLinks } from './links.ts';
import { mayBeShorthand, type SpelledOut, spelledOut } from './shorthand.ts';
import { OVERVIEW_FORM, OverviewText } from './text.ts';

export interface ReadOptions {
  /** The exact ids of archived tasks. They satisfy dependencies and parents, and a live task may have one of them. */
  archived?: ReadonlySet<string>;
  file?: string;
  /** Skips missing dependencies, missing parents and cycles, which the caller checks later with `graphProblems`. */
  skipGraph?: boolean;
  /** These very bytes are known to be plain beside this archive, so they need no checks. */
  isPlain?: boolean;
}

const NOT_A_PLAN: ReaderProblem = {
  path: ['tasks'],
  message: 'The file is not a taskbus plan: it has no list of tasks.',
  remedy: 'If it belongs to something else, rename it. Otherwise write it as { "tasks": [] }.',
};

const OLDER_LAYOUTS = { keyed: 'The tasks are keyed by id', highLevelPlan: 'The tasks are under highLevelPlan' };

export interface ReadOverview {
  /** In the full form, which the file may not have yet. */
  text: OverviewText;
  overview: Overview;
  /** Set if the file has shorthand. It gives places in the file as it was saved. */
  locator?: OverviewText;
  /** Set if the text names a task by its description: the plan as the text has it, and with ids in their place. */
  pins?: [written: Overview, pinned: Overview];
  /** The file says just what `overview` does: reading it corrected nothing, and warned of nothing. */
  isPlain: boolean;
}

/** Each round reads the whole plan again. */
const MOST_ROUNDS = 10;

export function readOverview(bytes: Buffer, options: ReadOptions): Parsed<ReadOverview> {
  const { file = OVERVIEW_FILE, archived = new Set<string>() } = options;
  const plain = options.isPlain && readPlain(bytes, file);
  if (plain) return accepted(plain);
  const read = readJson(bytes, file, LIMITS.overviewBytes);
  if (!read.ok) return read;
  const { written, ...source } = read.value;
  const holder = isFields(written) ? findTaskHolder(written) : undefined;
  if (!isFields(written) || holder === undefined) {
    const problem = versionProblem(OVERVIEW_FORM, written) ?? NOT_A_PLAN;
    return refused(locateInJson(source.text, source.root, OVERVIEW_FORM, problem, placerOf(file, source.text)));
  }
  const saved = new OverviewText(file, source, holder);
  const entries = Object.values(written[holder.key] as object);
  const hasShorthand = entries.length <= LIMITS.tasks && entries.some(mayBeShorthand);

  // Version 0.1.0 kept any `subtasks` as the user's own key. So a list that cannot be tasks stays one, with a warning.
  const [unsplit, warnings] = [new Set<string>(), [...read.warnings]];
  let first: Parsed<ReadOverview> | undefined;
  for (let round = 1; ; round++) {
    const full = hasShorthand ? spelledOut(saved, archived, unsplit) : undefined;
    const blamed = new Map<string, Problem>();
    const parsed = readTasks(saved, written, full, { ...options, archived }, blamed);
    if (parsed.ok) {
      const all = [...warnings, ...parsed.warnings];
      return accepted({ ...parsed.value, isPlain: parsed.value.isPlain && !hasShorthand && all.length === 0 }, all);
    }
    const owners = [...new Set(full?.owners.values())];
    first ??= parsed;
    if (owners.length === 0) return first;
    const causes: [string[], Problem][] =
      blamed.size > 0 && round < MOST_ROUNDS
        ? [...blamed].map(([owner, problem]) => [[owner], problem])
        : parsed.problems.slice(0, 1).map((problem) => [owners, problem]);
    for (const [ids, problem] of causes) {
      for (const id of ids) unsplit.add(id);
      const message = `${problem.message} So the subtasks of ${someOf(ids)} are not made into tasks.`;
      warnings.push({ ...problem, severity: 'warning', message });
    }
  }
}

/** Undefined if the bytes need the tolerant reader, as they do with a comment or a byte order mark. */
function readPlain(bytes: Buffer, file: string): ReadOverview | undefined {
  const text = bytes.toString();
  const overview = parseStrict(text) as Overview | undefined;
  const source = { text, root: skipBlank(text, 0), encoding: { name: 'utf-8', bom: false } } as const;
  return (
    overview && { text: new OverviewText(file, source, { layout: 'current', key: 'tasks' }), overview, isPlain: true }
  );
}

/** `blamed` gets the first error in each task's list of subtasks, by that task's id. */
function readTasks(
  saved: OverviewText,
  written: Fields,
  full: SpelledOut | undefined,
  { archived, skipGraph }: ReadOptions & { archived: ReadonlySet<string> },
  blamed: Map<string, Problem>,
): Parsed<ReadOverview> {
  const { holder } = saved;
  const { text, locator } = full ?? { text: saved, locator: undefined };
  const ownerAt = ({ path }: ReaderProblem) => (path[0] === 'tasks' ? full?.owners.get(Number(path[1])) : undefined);
  const locate = (problem: ReaderProblem): Problem => {
    const [found, owner] = [(locator ?? text).locate(problem), ownerAt(problem)];
    if (owner !== undefined && found.severity === 'error' && !blamed.has(owner)) blamed.set(owner, found);
    return found;
  };

  const list = full ? valueAt(text.source.text, text.tasks.open) : written[holder.key];
  // Keys come from the text, since an object puts those that are numbers first.
  const keys = holder.layout === 'keyed' ? text.tasks.members.map(({ key }) => key) : undefined;
  const entries = keys?.map((key) => own(list, key)) ?? (list as unknown[]);
  const badEntries = entryProblems(entries);
  if (badEntries.length > 0) return refused(...located(badEntries, locate));

  const whole = { ...without(written, [holder.key, holder.emptyKey ?? holder.key]), tasks: entries };
  const valid = conform<Overview>({ form: OVERVIEW_FORM, validate }, whole, locate, (overview) =>
    completed(overview as Fields, keys),
  );
  if (!valid.ok) return valid;
  const given = valid.value.tasks;
  const sound = given.every(({ after }) => after === undefined) && isSoundGraph(given, archived);
  const {
    tasks,
    pinned,
    warnings: unmet,
  }: Links = sound ? { tasks: given, warnings: [] } : resolveLinks(given, archived);
  // Whether a list becomes tasks must not depend on who checks the graph.
  const inLists = (): ReaderProblem[] =>
    graphProblems(tasks, archived).filter((problem) => ownerAt(problem) !== undefined);
  const isChecked = !skipGraph || (Boolean(full?.owners.size) && hasCycle(tasks));
  const linkProblems = sound
    ? []
    : isChecked
      ? graphProblems(tasks, archived)
      : idProblemsBesidesRepeats(tasks).concat(full?.owners.size ? inLists() : []);
  const problems = keyProblems(keys ?? [], tasks).concat(linkProblems);
  if (problems.length > 0) return refused(...located(problems, locate));

  const warnings = [...valid.warnings, ...located(unmet, locate)];
  if (holder.layout !== 'current') {
    const message = `${OLDER_LAYOUTS[holder.layout]}, which is an older layout.`;
    warnings.push(
      locate({ path: ['tasks'], severity: 'warning', message, remedy: '`taskbus check --fix` converts it.' }),
    );
  }
  const pins: ReadOverview['pins'] = pinned && [valid.value, { ...valid.value, tasks: pinned }];
  const isPlain = sound && tasks.every((task, index) => task === entries[index]) && sameValue(valid.value, written);
  return accepted({ text, locator, pins, overview: { ...valid.value, tasks }, isPlain }, warnings);
}

/** The caller merges the plan with what taskbus knows, which drops a subtask that was appended a second time. */
function idProblemsBesidesRepeats(tasks: Task[]): ReaderProblem[] {
  const repeats = repeatsIn(tasks);
  return idProblems(tasks).filter(({ path }) => !repeats.has(Number(path[1])));
}

/** Every entry must be a task, so that positions in the value and in the text agree. */
function entryProblems(entries: unknown[]): ReaderProblem[] {
  if (entries.length > LIMITS.tasks) {
    const message = `The plan has ${entries.length} tasks, past the limit of ${LIMITS.tasks.toLocaleString('en')}.`;
    return [{ path: ['tasks'], message, remedy: 'Move some of them out of the file.' }];
  }
  if (entries.every(isFields)) return [];
  const remedy = 'Write it as a line of text, or as { "description": "…" }, or remove it.';
  return entries.flatMap((entry, index) =>
    isFields(entry) ? [] : { path: ['tasks', index], message: 'This entry is not a task.', remedy },
  );
}

/** A keyed task has its key for an id, and a task with no status is Pending. */
function completed(overview: Fields, keys: string[] | undefined): Fields {
  const tasks = (overview.tasks as Fields[]).map((task, index) => {
    const named = keys === undefined ? task : { taskId: keys[index], ...task };
    return task.status === undefined ? { ...named, status: 'Pending' } : named;
  });
  return { ...overview, tasks };
}

function keyProblems(keys: string[], tasks: Overview['tasks']): ReaderProblem[] {
  return keys.flatMap((key, index) => {
    const taskId = tasks[index]?.taskId ?? key;
    if (idKey(taskId) === idKey(key)) return [];
    const message = `The task under ${JSON.stringify(key)} has another id, ${JSON.stringify(taskId)}.`;
    return { path: ['tasks', index, 'taskId'], message, remedy: 'Make the two the same.' };
  });
}
