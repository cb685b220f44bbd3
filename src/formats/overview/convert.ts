import type { Overview } from '../../generated/formats.ts';
import { applyEdits, changeMembers, type Edit, insertion } from '../json/edits.ts';
import { ownIndent, type Page, pageOf } from '../json/print.ts';
import { type Container, containerAt, type Member, skipBlank, valueAt } from '../json/scan.ts';
import { homesIn, spliceFields } from '../json/splice.ts';
import { type Form, formUnder } from '../schema/form.ts';
import type { Fields } from '../values.ts';
import { OVERVIEW_FORM, OverviewText, TASK_FORM } from './text.ts';

/**
 * The text in the current layout and key names, or undefined if it has them. It is edited and not
 * printed anew, so comments stay: first the names, then the layout, and last the values.
 */
export function convertedText(old: OverviewText, overview: Overview): OverviewText | undefined {
  const renamed = renamedKeys(old);
  if (renamed === undefined) return undefined;
  const withText = (text: string) =>
    new OverviewText(old.file, { ...old.source, text }, { layout: 'current', key: 'tasks' });
  const listed = old.holder.layout === 'keyed' ? withText(keyedToList(withText(renamed))) : withText(renamed);
  const page = pageOf(listed.source);
  const written = valueAt(page.text, listed.source.root) as Fields;
  return withText(applyEdits(page.text, spliceFields(page, listed.root, undefined, written, { ...overview })));
}

function renamedKeys({ source, holder, root, tasks }: OverviewText): string | undefined {
  const page = pageOf(source);
  const edits: Edit[] = [];
  let isOlder = holder.layout !== 'current';

  const rename = (container: Container, form: Form | undefined): void => {
    const isRoot = container === root;
    const names = new Set<string>();
    const repeated = new Set<Member>();
    for (const [member, [home, inner]] of homesIn(page.text, container, form)) {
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
      if (!isRoot && under && page.text[member.valueStart] === '{')
        rename(containerAt(page.text, member.valueStart), under);
    }
    edits.push(...changeMembers(page, container, repeated, [], false));
  };

  rename(root, OVERVIEW_FORM);
  for (const task of tasks.members) rename(containerAt(page.text, task.valueStart), TASK_FORM);
  return isOlder ? applyEdits(page.text, edits) : undefined;
}

function keyedToList({ source, tasks }: OverviewText): string {
  const page = pageOf(source);
  const brackets = [
    { start: tasks.open, end: tasks.open + 1, text: '[' },
    { start: tasks.close, end: tasks.close + 1, text: ']' },
  ];
  return applyEdits(page.text, brackets.concat(tasks.members.flatMap((member) => keyMovedInside(page, member))));
}

function keyMovedInside({ text, lineEnd, gap }: Page, { start, keyEnd, valueStart }: Member): Edit[] {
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
