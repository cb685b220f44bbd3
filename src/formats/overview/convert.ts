import type { Overview } from '../../generated/formats.ts';
import { applyEdits, changeMembers, type Edit, insertion } from '../json/edits.ts';
import { ownIndent, styleOf, type TextStyle } from '../json/print.ts';
import { type Container, containerAt, type Member, skipBlank, valueAt } from '../json/scan.ts';
import { homesIn, spliceFields } from '../json/splice.ts';
import { type Form, formUnder } from '../schema/form.ts';
import type { Fields } from '../values.ts';
import { OVERVIEW_FORM, OverviewText, TASK_FORM } from './text.ts';

/**
 * Converts the text to the current layout and key names, or returns undefined if it has them. It edits the text in
 * place so that comments stay: first the names, then the layout, and last the values.
 */
export function convertedText(old: OverviewText, overview: Overview): OverviewText | undefined {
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
