import { type Document, isNode, isSeq, type Node, parseDocument, stringify, visit } from 'yaml';
import { TaskbusError } from '../../base/problem.ts';
import { applyEdits, type Edit } from '../../formats/json/edits.ts';
import { placerOf } from '../../formats/places.ts';
import type { Fields } from '../../formats/values.ts';
import { MODES_KEY } from './roomodes-file.ts';

const STYLE = { lineWidth: 0, aliasDuplicateObjects: false };

/** The list of modes in a YAML text, which is changed an entry at a time so that the rest keeps every byte. */
export class YamlModes {
  readonly #text: string;
  readonly #document: Document;

  constructor(text: string, file: string) {
    this.#text = text;
    this.#document = parseDocument(text, { prettyErrors: false, keepSourceTokens: true });
    // taskbus reads tabs and fences, but the IDE would not, and so would show none of the modes.
    const [error] = this.#document.errors;
    if (!error) return;
    const wording = { message: `This is not valid YAML: ${error.message}.`, remedy: 'Fix it, and export again.' };
    throw new TaskbusError([placerOf(file, text)(error.pos[0], wording)]);
  }

  hasCommentIn(index: number): boolean {
    const entry = this.#document.getIn([MODES_KEY, index], true);
    let found = false;
    if (!isNode(entry)) return false;
    visit(entry, {
      Node(_key, node) {
        if (node !== entry) found ||= Boolean(node.comment ?? node.commentBefore);
      },
    });
    return found;
  }

  /** `changed` is by index, and undefined there removes the entry. */
  rewritten(changed: ReadonlyMap<number, Fields | undefined>, added: readonly Fields[]): string {
    const text = this.#text;
    const lineEnd = /\r\n/.test(text) ? '\r\n' : '\n';
    const list = this.#document.get(MODES_KEY, true);
    const token = isSeq(list) ? list.srcToken : undefined;
    if (!isSeq<Node>(list) || token?.type !== 'block-seq')
      return this.#reprinted(changed, added).replace(/\r?\n/g, lineEnd);

    const print = (modes: readonly Fields[]): string =>
      stringify(modes, STYLE)
        .replace(/^(?=.)/gm, ' '.repeat(token.indent))
        .replaceAll('\n', lineEnd);
    const spans = list.items.map((item, index) => {
      const dash = token.items[index]?.start.find(({ type }) => type === 'seq-item-ind')?.offset ?? 0;
      return { start: text.lastIndexOf('\n', dash) + 1, end: endOfLine(text, item.range?.[1] ?? dash) };
    });
    const edits = spans.flatMap((span, index): Edit[] => {
      const mode = changed.get(index);
      return changed.has(index) ? [{ ...span, text: mode ? print([mode]) : '' }] : [];
    });
    const end = spans.at(-1)?.end ?? text.length;
    const gap = text[end - 1] === '\n' || changed.has(spans.length - 1) ? '' : lineEnd;
    if (added.length > 0) edits.push({ start: end, end, text: gap + print(added) });
    return applyEdits(text, edits);
  }

  /** Rewrites a list that is missing, empty or in brackets. Comments and other keys stay, though their layout may not. */
  #reprinted(changed: ReadonlyMap<number, Fields | undefined>, added: readonly Fields[]): string {
    const document = this.#document;
    const old = document.get(MODES_KEY, true);
    const items = (isSeq(old) ? old.items : []).flatMap((item, index) =>
      changed.has(index) ? (changed.get(index) ?? []) : [item],
    );
    const list = document.createNode([...items, ...added], STYLE);
    if (isNode(old)) list.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join('\n') || undefined;
    document.set(MODES_KEY, list);
    return document.toString(STYLE);
  }
}

function endOfLine(text: string, offset: number): number {
  return text.indexOf('\n', offset - 1) + 1 || text.length;
}
