// Edits JSON text in place, so that the user's comments, spelling of keys and formatting survive. jsonc-parser's
// `modify` is too slow for this: it took 429 ms for one field at 10,000 tasks, where all of `taskbus set` takes 173.
import { type Form, formUnder, type Home, homesOf } from '../schema/form.ts';
import { type Fields, isFields, own, sameValue, without } from '../values.ts';
import { type Addition, changeMembers, type Edit } from './edits.ts';
import { ONE_LINE_KEY, ownIndent, printEntry, printValue, type TextStyle } from './print.ts';
import { type Container, containerAt, type Member, valueAt } from './scan.ts';

/**
 * Returns the fewest edits that change an object from `before` to `after`. Both are canonical, and the form finds the
 * keys as the file spells them. With no form, keys are taken as written.
 */
export function spliceFields(
  style: TextStyle,
  container: Container,
  form: Form | undefined,
  before: Fields,
  after: Fields,
): Edit[] {
  const homes = homesIn(style.text, container, form);
  const edits: Edit[] = [];
  const removed = new Set<Member>();
  const added: Addition[] = [];
  const change = (member: Member, under: Form | undefined, old: unknown, next: unknown): void => {
    if (next === undefined) removed.add(member);
    else for (const edit of spliceValue(style, member, under, old, next)) edits.push(edit);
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
      added.push((indent) => printEntry(style, key, next, indent));
    }
  }
  return edits.concat(changeMembers(style, container, removed, added, false));
}

/** Maps each member of an object to its canonical key. An unknown key maps to itself. */
export function homesIn(text: string, { members }: Container, form: Form | undefined): Map<Member, Home> {
  const byKey = new Map(members.map((member) => [member.key, member.valueStart]));
  const homes = form && homesOf(form, [...byKey.keys()], (key) => valueAt(text, byKey.get(key) ?? 0));
  return new Map(members.map((member) => [member, homes?.get(member.key) ?? [member.key]]));
}

function spliceValue(style: TextStyle, member: Member, form: Form | undefined, old: unknown, next: unknown): Edit[] {
  const { text } = style;
  const opener = member.key === ONE_LINE_KEY ? undefined : text[member.valueStart];
  if (opener === '{' && isFields(old) && isFields(next)) {
    return spliceFields(style, containerAt(text, member.valueStart), form, old, next);
  }
  if (opener === '[' && Array.isArray(old) && Array.isArray(next)) {
    const container = containerAt(text, member.valueStart);
    // The reader leaves some items out, and then the positions do not match.
    if (container.members.length === old.length) return spliceItems(style, container, form?.each, old, next);
  }
  const printed = printValue(style, next, ownIndent(text, member.start), member.key);
  return [{ start: member.valueStart, end: member.end, text: printed }];
}

function spliceItems(
  style: TextStyle,
  list: Container,
  form: Form | undefined,
  old: unknown[],
  next: unknown[],
): Edit[] {
  if (old.length === next.length) {
    return list.members.flatMap((member, index) =>
      sameValue(old[index], next[index]) ? [] : spliceValue(style, member, form, old[index], next[index]),
    );
  }
  const removed = new Set<Member>();
  let kept = 0;
  for (const [index, member] of list.members.entries()) {
    if (kept < next.length && sameValue(old[index], next[kept])) kept++;
    else removed.add(member);
  }
  const added = next.slice(kept).map<Addition>((item) => (indent) => printValue(style, item, indent));
  return changeMembers(style, list, removed, added, false);
}
