import type { Overview, Task } from '../../generated/formats.ts';
import { type Addition, applyEdits, changeMembers, type Edit } from '../json/edits.ts';
import { ownIndent, printEntry, printValue, styleOf, type TextStyle } from '../json/print.ts';
import { type Container, containerAt, type Member } from '../json/scan.ts';
import { spliceFields } from '../json/splice.ts';
import { sameValue, without } from '../values.ts';
import { OVERVIEW_FORM, OverviewText, TASK_FORM } from './text.ts';

/** Edits `text` from `before` to `next`. Returns undefined if they do not differ. */
export function splicedText(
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
    else
      taskEdits.push(
        ...spliceFields(style, containerAt(style.text, member.valueStart), TASK_FORM, { ...old }, { ...task }),
      );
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

/** Pairs each old task with its new version, if it has one, and lists the added tasks. */
function matchTasks(old: Task[], next: Task[]): { kept: (Task | undefined)[]; added: Task[]; inOrder: boolean } {
  if (old.every((task, index) => task.taskId === next[index]?.taskId)) {
    return { kept: next.slice(0, old.length), added: next.slice(old.length), inOrder: true };
  }
  const byId = new Map(next.map((task) => [task.taskId, task]));
  const kept = old.map((task) => byId.get(task.taskId));
  for (const task of old) byId.delete(task.taskId);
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
