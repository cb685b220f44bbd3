import { type Form, formUnder, type Home } from '../schema/form.ts';
import { homesOf } from '../schema/key-homes.ts';
import { type Fields, isFields, own, sameValue, without } from '../values.ts';
import { type Addition, changeMembers, type Edit } from './edits.ts';
import { ONE_LINE_KEY, ownIndent, type Page, printEntry, printValue } from './print.ts';
import { type Container, containerAt, type Member, valueAt } from './scan.ts';

/**
 * The fewest edits that make an object say `after`, where it now says `before`. Both are canonical;
 * the form finds the keys as the file spells them. With no form, keys are taken as they are written.
 */
export function spliceFields(
  page: Page,
  container: Container,
  form: Form | undefined,
  before: Fields,
  after: Fields,
): Edit[] {
  const homes = homesIn(page.text, container, form);
  const edits: Edit[] = [];
  const removed = new Set<Member>();
  const added: Addition[] = [];
  const change = (member: Member, under: Form | undefined, old: unknown, next: unknown): void => {
    if (next === undefined) removed.add(member);
    else for (const edit of spliceValue(page, member, under, old, next)) edits.push(edit);
  };

  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    let [old, next] = [own(before, key), own(after, key)];
    if (sameValue(old, next)) continue;
    const under = formUnder(form, key);
    const holders: Member[] = [];
    let heldElsewhere = false;
    for (const [member, [name, inner]] of homes) {
      if (name !== key) continue;
      if (inner === undefined) holders.push(member);
      else if (own(old, inner) !== undefined || own(next, inner) !== undefined) {
        const [was, is] = [own(old, inner), own(next, inner)];
        if (!sameValue(was, is)) change(member, formUnder(under, inner), was, is);
        heldElsewhere ||= is !== undefined;
        [old, next] = [old, next].map((value) => (isFields(value) ? without(value, [inner]) : value));
      }
    }
    for (const member of holders) change(member, under, old, next);
    if (holders.length === 0 && next !== undefined && !(heldElsewhere && sameValue(next, {}))) {
      added.push((indent) => printEntry(page, key, next, indent));
    }
  }
  return edits.concat(changeMembers(page, container, removed, added, false));
}

/** Where each member of an object belongs. An unknown key belongs under its own name. */
export function homesIn(text: string, { members }: Container, form: Form | undefined): Map<Member, Home> {
  const byKey = new Map(members.map((member) => [member.key, member.valueStart]));
  const homes = form && homesOf(form, [...byKey.keys()], (key) => valueAt(text, byKey.get(key) ?? 0));
  return new Map(members.map((member) => [member, homes?.get(member.key) ?? [member.key]]));
}

function spliceValue(page: Page, member: Member, form: Form | undefined, old: unknown, next: unknown): Edit[] {
  const { text } = page;
  const opener = member.key === ONE_LINE_KEY ? undefined : text[member.valueStart];
  if (opener === '{' && isFields(old) && isFields(next)) {
    return spliceFields(page, containerAt(text, member.valueStart), form, old, next);
  }
  if (opener === '[' && Array.isArray(old) && Array.isArray(next)) {
    const container = containerAt(text, member.valueStart);
    // The reader leaves some items out, and then the positions do not match.
    if (container.members.length === old.length) return spliceItems(page, container, form?.each, old, next);
  }
  const printed = printValue(page, next, ownIndent(text, member.start), member.key);
  return [{ start: member.valueStart, end: member.end, text: printed }];
}

function spliceItems(page: Page, list: Container, form: Form | undefined, old: unknown[], next: unknown[]): Edit[] {
  if (old.length === next.length) {
    return list.members.flatMap((member, index) =>
      sameValue(old[index], next[index]) ? [] : spliceValue(page, member, form, old[index], next[index]),
    );
  }
  const removed = new Set<Member>();
  let kept = 0;
  for (const [index, member] of list.members.entries()) {
    if (kept < next.length && sameValue(old[index], next[kept])) kept++;
    else removed.add(member);
  }
  const added = next.slice(kept).map<Addition>((item) => (indent) => printValue(page, item, indent));
  return changeMembers(page, list, removed, added, false);
}
