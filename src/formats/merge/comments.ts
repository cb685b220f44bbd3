import { idKey } from '../../core/plan/ids.ts';
import { type Edit, insertion } from '../json/edits.ts';
import { indentAt, ownIndent, styleOf } from '../json/print.ts';
import { type Container, containerAt, type Member } from '../json/scan.ts';
import type { OverviewDocument } from '../overview/document.ts';

/** A comment, and the value that it is attached to, by a path that also works in another version of the file. */
export interface Comment {
  text: string;
  start: number;
  /** Keys and list positions from the root. A task goes by its id. */
  path: string[];
  /** On a line above that value, on its line, or at the end of what it holds. */
  place: 'above' | 'beside' | 'inside';
}

const COMMENT = /\/\/[^\r\n]*|\/\*.*?\*\//gs;

export function commentsOf(document: OverviewDocument): Comment[] {
  const { text } = document.text.source;
  const found: Comment[] = [];
  const collect = (from: number, to: number, about: (start: number) => Pick<Comment, 'path' | 'place'>): void => {
    for (const match of text.slice(from, to).matchAll(COMMENT)) {
      found.push({ text: match[0], start: from + match.index, ...about(from + match.index) });
    }
  };
  const walk = (container: Container, path: string[]): void => {
    let previous: { end: number; path: string[] } | undefined;
    const collectUpTo = (end: number, otherwise: Pick<Comment, 'path' | 'place'>): void =>
      collect(previous?.end ?? container.open, end, (start) =>
        previous && !/[\r\n]/.test(text.slice(previous.end, start))
          ? { path: previous.path, place: 'beside' }
          : otherwise,
      );
    for (const [name, member] of namedMembers(document, container)) {
      const inner = [...path, name];
      collectUpTo(member.start, { path: inner, place: 'above' });
      collect(member.keyEnd, member.valueStart, () => ({ path: inner, place: 'above' }));
      if (/^[[{].*?\/[/*]/s.test(text.slice(member.valueStart, member.end))) {
        walk(containerAt(text, member.valueStart), inner);
      }
      previous = { end: member.end, path: inner };
    }
    collectUpTo(container.close, { path, place: 'inside' });
  };
  const { root } = document.text;
  collect(0, root.open, () => ({ path: [], place: 'above' }));
  walk(root, []);
  collect(root.close, text.length, () => ({ path: [], place: 'beside' }));
  return found;
}

/** Inserts a comment beside its value, or at the end of the nearest ancestor that the document still has. */
export function commentInsertion(document: OverviewDocument, comment: Comment): Edit {
  const { text, lineEnd, step } = styleOf(document.text.source);
  const words = comment.text.replace(/\r\n?|\n/g, lineEnd);
  const atEndOf = ({ close }: Container): Edit =>
    insertion(close, `${ownIndent(text, close) === undefined ? ' ' : step}${words}${lineEnd}${indentAt(text, close)}`);

  let container: Container | undefined = document.text.root;
  let span = { start: container.open, end: container.close + 1 };
  for (const name of comment.path) {
    if (container === undefined) break;
    const member: Member | undefined = namedMembers(document, container).get(name);
    if (member === undefined) return atEndOf(container);
    span = member;
    if (member.valueStart === document.text.tasks.open) container = document.text.tasks;
    else container = /[[{]/.test(text[member.valueStart] ?? '') ? containerAt(text, member.valueStart) : undefined;
  }
  if (comment.place === 'inside' && container) return atEndOf(container);
  const rest = /^[ \t]*,?(?=[ \t]*(?:[\r\n]|$))/.exec(text.slice(span.end));
  if (comment.place === 'beside' && rest) return insertion(span.end + rest[0].length, ` ${words}`);
  return insertion(span.start, `${words}${lineEnd}${indentAt(text, span.start)}`);
}

/** Takes a comment out, and its line if it had one to itself. */
export function commentRemoval(document: OverviewDocument, { start, text: words }: Comment): Edit {
  const { text } = document.text.source;
  const end = start + words.length;
  const indent = ownIndent(text, start);
  const lineEnd = /^[ \t]*(?:\r\n?|\n)/.exec(text.slice(end))?.[0];
  if (indent !== undefined && lineEnd) return { start: start - indent.length, end: end + lineEnd.length, text: '' };
  return { start: text[start - 1] === ' ' ? start - 1 : start, end, text: '' };
}

function namedMembers({ text, overview }: OverviewDocument, { open, members }: Container): Map<string, Member> {
  const nameOf = ({ key, valueStart }: Member, index: number): string => {
    if (open === text.tasks.open) return idKey(overview.tasks[index]?.taskId ?? '');
    return valueStart === text.tasks.open ? 'tasks' : key || String(index);
  };
  return new Map(members.map((member, index) => [nameOf(member, index), member]));
}
