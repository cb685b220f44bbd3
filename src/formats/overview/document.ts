import type { Parsed, Problem, ValueProblem } from '../../base/problem.ts';
import { afterOf } from '../../core/plan/graph.ts';
import type { Overview, Task } from '../../generated/formats.ts';
import { encode } from '../encoding.ts';
import { type Addition, applyEdits, changeMembers, type Edit, insertion } from '../json/edits.ts';
import { ownIndent, printEntry, printValue, styleOf, type TextStyle } from '../json/print.ts';
import { type Container, containerAt, type Member, skipBlank, valueAt } from '../json/scan.ts';
import { homesIn, spliceFields } from '../json/splice.ts';
import { type Form, formUnder } from '../schema/form.ts';
import { type Fields, sameValue, without } from '../values.ts';
import { OVERVIEW_FILE, type OverviewLayout } from './layout.ts';
import { staysPlain } from './plain.ts';
import { type ReadOptions, readOverview } from './read.ts';
import { OVERVIEW_FORM, OverviewText, TASK_FORM } from './text.ts';

/** A plan and its file's bytes. Treat both as read-only, because a splice finds changes by comparing. */
export interface OverviewDocument {
  /** Canonical: every dependency and parent is an exact id, and unknown keys are kept. */
  readonly overview: Overview;
  readonly layout: OverviewLayout;
  readonly bytes: Buffer;
  readonly text: OverviewText;
  /** The bytes have tasks in shorthand, which `text` has in full. */
  readonly hasShorthand: boolean;
  /** Set if the bytes are plain (see `ReadOverview`): the archived ids that this rests on. */
  readonly plainBeside?: ReadonlySet<string>;
  locate(problem: ValueProblem, severity?: Problem['severity']): Problem;
}

export function parseOverview(bytes: Buffer, options: ReadOptions = {}): Parsed<OverviewDocument> {
  const read = readOverview(bytes, options);
  if (!read.ok) return read;
  const { text, overview, locator = text, pins, isPlain } = read.value;
  const full = (pins && splicedText(text, ...pins)?.text) ?? text;
  const plainBeside = isPlain ? (options.archived ?? new Set()) : undefined;
  return { ...read, value: { ...documentOf(full, overview, bytes, locator), plainBeside } };
}

/**
 * Returns the document for `next`, with only the differences changed in the text. Tasks keep the file's order, and new
 * ones go at the end. Shorthand is written out in full. If there is none and nothing differs, it returns the same document.
 */
export function spliceOverview(document: OverviewDocument, next: Overview): OverviewDocument {
  const spliced = splicedText(document.text, document.overview, next);
  if (!spliced) return inFull(document);
  const { overview, plainBeside } = document;
  const isPlain = plainBeside && staysPlain(overview, spliced.overview, plainBeside);
  return { ...documentOf(spliced.text, spliced.overview), ...(isPlain && { plainBeside }) };
}

/** The same plan in the current layout and key names; the same document if it has them already. */
export function convertOverview(document: OverviewDocument): OverviewDocument {
  const text = convertedText(document.text, document.overview);
  return text ? documentOf(text, document.overview) : inFull(document);
}

function inFull(document: OverviewDocument): OverviewDocument {
  return document.hasShorthand ? documentOf(document.text, document.overview) : document;
}

export function newOverview(overview: Overview): OverviewDocument {
  const style: TextStyle = { text: '', lineEnd: '\n', step: '  ', gap: ' ', asciiOnly: false };
  const source = {
    text: `${printValue(style, overview, '')}\n`,
    root: 0,
    encoding: { name: 'utf-8', bom: false },
  } as const;
  return documentOf(new OverviewText(OVERVIEW_FILE, source, { layout: 'current', key: 'tasks' }), overview);
}

function documentOf(
  text: OverviewText,
  overview: Overview,
  bytes = encode(text.source),
  locator = text,
): OverviewDocument {
  const locate: OverviewDocument['locate'] = (problem, severity) => locator.locate({ ...problem, severity });
  return { overview, layout: text.holder.layout, bytes, text, hasShorthand: locator !== text, locate };
}

/**
 * Converts the text to the current layout and key names, or returns undefined if it has them. It edits the text in
 * place so that comments stay: first the names, then the layout, and last the values.
 */
function convertedText(old: OverviewText, overview: Overview): OverviewText | undefined {
  const renamed = renamedKeys(old);
  if (renamed === undefined) return undefined;
  const withText = (text: string) =>
    new OverviewText(old.file, { ...old.source, text }, { layout: 'current', key: 'tasks' });
  const listed = old.holder.layout === 'keyed' ? withText(keyedToList(withText(renamed))) : withText(renamed);
  const style = styleOf(listed.source);
  const written = valueAt(style.text, listed.source.root) as Fields;
  return withText(applyEdits(style.text, spliceFields(style, listed.root, undefined, written, { ...overview })));
}

function renamedKeys({ source, holder, root, tasks }: OverviewText): string | undefined {
  const style = styleOf(source);
  const edits: Edit[] = [];
  let isOlder = holder.layout !== 'current';

  const rename = (container: Container, form: Form | undefined): void => {
    const isRoot = container === root;
    const names = new Set<string>();
    const repeated = new Set<Member>();
    for (const [member, [home, inner]] of homesIn(style.text, container, form)) {
      const name = isRoot && member.key === holder.key ? 'tasks' : home;
      isOlder ||= name !== member.key || inner !== undefined;
      if (inner !== undefined) continue;
      if (names.has(name) || (isRoot && member.key === holder.emptyKey)) {
        repeated.add(member);
        continue;
      }
      names.add(name);
      if (name !== member.key) edits.push({ start: member.start, end: member.keyEnd, text: JSON.stringify(name) });
      const under = formUnder(form, name);
      if (!isRoot && under && style.text[member.valueStart] === '{')
        rename(containerAt(style.text, member.valueStart), under);
    }
    edits.push(...changeMembers(style, container, repeated, [], false));
  };

  rename(root, OVERVIEW_FORM);
  for (const task of tasks.members) rename(containerAt(style.text, task.valueStart), TASK_FORM);
  return isOlder ? applyEdits(style.text, edits) : undefined;
}

function keyedToList({ source, tasks }: OverviewText): string {
  const style = styleOf(source);
  const brackets = [
    { start: tasks.open, end: tasks.open + 1, text: '[' },
    { start: tasks.close, end: tasks.close + 1, text: ']' },
  ];
  return applyEdits(style.text, brackets.concat(tasks.members.flatMap((member) => keyMovedInside(style, member))));
}

function keyMovedInside({ text, lineEnd, gap }: TextStyle, { start, keyEnd, valueStart }: Member): Edit[] {
  const colon = skipBlank(text, keyEnd);
  const comments = (text.slice(keyEnd, colon) + text.slice(colon + 1, valueStart)).trimStart();
  const removal = { start, end: valueStart, text: comments };
  const { members } = containerAt(text, valueStart);
  if (members.some(({ key }) => key === 'taskId')) return [removal];
  const entry = `"taskId":${gap}${text.slice(start, keyEnd)}`;
  const [first] = members;
  if (first === undefined) return [removal, insertion(valueStart + 1, entry)];
  const indent = ownIndent(text, first.start);
  return [removal, insertion(first.start, `${entry},${indent === undefined ? gap : lineEnd + indent}`)];
}

/** Edits `text` from `before` to `next`. Returns undefined if they do not differ. */
function splicedText(
  text: OverviewText,
  before: Overview,
  next: Overview,
): { text: OverviewText; overview: Overview } | undefined {
  const { kept, added, inOrder } = matchTasks(before.tasks, next.tasks);
  const style = styleOf(text.source);
  const taskEdits: Edit[] = [];
  const removed = new Set<Member>();
  for (let index = 0; index < kept.length; index++) {
    if (before.tasks[index] === kept[index]) continue;
    const [old, task] = [before.tasks[index], kept[index]];
    if (sameValue(old, task)) continue;
    const member = text.tasks.members[index] as Member;
    if (task === undefined) removed.add(member);
    else taskEdits.push(...taskEditsAt(style, containerAt(style.text, member.valueStart), { ...old }, task));
  }
  const otherEdits = topLevelEdits(style, text, before, next).concat(listEdits(style, text, removed, added));
  if (taskEdits.length === 0 && otherEdits.length === 0) return undefined;

  const source = { ...text.source, text: applyEdits(style.text, taskEdits.concat(otherEdits)) };
  const places = otherEdits.length === 0 ? shifted.bind(undefined, text.tasks, taskEdits) : undefined;
  return {
    text: new OverviewText(text.file, source, text.holder, places),
    overview: inOrder ? next : { ...next, tasks: kept.filter((task) => task !== undefined).concat(added) },
  };
}

/** The reader adds what `after` names to the dependencies. Writing that out would keep the link once `after` is deleted. */
function taskEditsAt(style: TextStyle, container: Container, old: Fields, task: Task): Edit[] {
  const hasOnlyAfter =
    task.after !== undefined &&
    ![...homesIn(style.text, container, TASK_FORM).values()].some(([home]) => home === 'dependencies');
  if (!hasOnlyAfter) return spliceFields(style, container, TASK_FORM, old, { ...task });
  const others = task.dependencies?.filter((id) => !afterOf(task).includes(id));
  const next = { ...task, dependencies: others?.length ? others : undefined };
  return spliceFields(style, container, TASK_FORM, without(old, ['dependencies']), next);
}

/** Pairs each old task with its new version, if it has one, and lists the added tasks. */
function matchTasks(old: Task[], next: Task[]): { kept: (Task | undefined)[]; added: Task[]; inOrder: boolean } {
  if (old.every((task, index) => task.taskId === next[index]?.taskId)) {
    return { kept: next.slice(0, old.length), added: next.slice(old.length), inOrder: true };
  }
  const byId = new Map(next.map((task) => [task.taskId, task]));
  const kept = old.map(({ taskId }) => {
    const task = byId.get(taskId);
    byId.delete(taskId);
    return task;
  });
  return { kept, added: [...byId.values()], inOrder: false };
}

function topLevelEdits(style: TextStyle, text: OverviewText, before: Overview, next: Overview): Edit[] {
  const [old, wanted] = [without({ ...before }, ['tasks']), without({ ...next }, ['tasks'])];
  return sameValue(old, wanted) ? [] : spliceFields(style, text.root, OVERVIEW_FORM, old, wanted);
}

function listEdits(style: TextStyle, text: OverviewText, removed: Set<Member>, added: Task[]): Edit[] {
  if (removed.size === 0 && added.length === 0) return [];
  const last = text.tasks.members.at(-1);
  const oneLineEach = last !== undefined && !/[\r\n]/.test(style.text.slice(last.start, last.end));
  const additions = added.map<Addition>((task) => (lineIndent) => {
    const indent = oneLineEach ? undefined : lineIndent;
    return text.holder.layout === 'keyed'
      ? printEntry(style, task.taskId, task, indent)
      : printValue(style, task, indent);
  });
  const spread =
    last === undefined && text.root.members.some(({ start }) => ownIndent(style.text, start) !== undefined);
  return changeMembers(style, text.tasks, removed, additions, spread);
}

/** Shifts the tasks' offsets by the edits inside them, which saves the next splice from scanning the whole text. */
function shifted({ open, close, members }: Container, edits: Edit[]): Container {
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  let [next, shift, copied] = [0, 0, 0];
  const moved = members.map((member): Member => {
    const before = shift;
    for (let edit = sorted[next]; edit !== undefined && edit.start < member.end; edit = sorted[++next]) {
      shift += edit.text.length - Math.max(0, edit.end - Math.max(copied, edit.start));
      copied = Math.max(copied, edit.end);
    }
    const { key, start, keyEnd, valueStart, end, comma } = member;
    return {
      key,
      start: start + before,
      keyEnd: keyEnd + before,
      valueStart: valueStart + before,
      end: end + shift,
      comma: comma === undefined ? undefined : comma + shift,
    };
  });
  return { open, close: close + shift, members: moved };
}
