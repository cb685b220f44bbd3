import { isMap, isNode, isScalar, type Pair, parseDocument, type YAMLMap } from 'yaml';
import { isFields, sameValue } from '../values.ts';

type Entry = { map: YAMLMap; pair: Pair };

/** Sets one string, or removes it if `value` is undefined. Comments, layout and line ends stay as they are. */
export function spliceYaml(text: string, path: readonly string[], value: string | undefined): string {
  const document = parseDocument(text);
  const wanted = withValue(document.toJS(), path, value);
  const entries: Entry[] = [];
  let node: unknown = document.contents;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    if (!isMap(node) || !pair) break;
    entries.push({ map: node, pair });
    node = pair.value;
  }
  const rest = path.slice(entries.length);
  if (value === undefined && rest.length > 0) return text;
  const spliced = value === undefined ? removed(text, entries) : written(text, node, rest, value);
  // An alias can make a splice mean something else, here or in another place.
  const check = parseDocument(spliced);
  if (check.errors.length > 0 || !sameValue(check.toJS() ?? undefined, wanted))
    throw new Error(`${path.join('.')} is written in a form that taskbus cannot edit safely. Change it by hand.`);
  return spliced;
}

function written(text: string, node: unknown, keys: readonly string[], value: string): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const inline = (rest: readonly string[]): string =>
    rest.reduceRight((inner, key) => `{ ${scalar(key)}: ${inner} }`, scalar(value));
  const entry = `${scalar(keys[0] ?? '')}: ${inline(keys.slice(1))}`;
  if (!isNode(node)) return `${text}${/[^\n]$/.test(text) ? eol : ''}${entry}${eol}`;
  const [start, end] = spanOf(text, node);
  if (!isMap(node)) {
    const isEmpty = start === end;
    const gap = { before: text[start - 1] === ':' ? ' ' : '', after: isEmpty && text[end] === '#' ? ' ' : '' };
    return text.slice(0, start) + gap.before + inline(keys) + gap.after + text.slice(end);
  }
  if (node.flow)
    return `${text.slice(0, start + 1)} ${entry}${node.items.length > 0 ? ',' : ' '}${text.slice(start + 1)}`;
  const indent = ' '.repeat(text.slice(text.lastIndexOf('\n', start) + 1, start).replace('\uFEFF', '').length);
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  return text.slice(0, lineEnd) + eol + indent + entry + text.slice(lineEnd);
}

/** A table that would be left empty goes too. */
function removed(text: string, entries: readonly Entry[]): string {
  const { map, pair } = entries.findLast((entry) => entry.map.items.length > 1) ?? entries[0] ?? {};
  const [before, after] = [text.slice(0, spanOf(text, pair?.key)[0]), text.slice(spanOf(text, pair?.value)[1])];
  if (map?.flow)
    return /^\s*,/.test(after)
      ? before.replace(/ $/, '') + after.replace(/^\s*,/, '')
      : before.replace(/,\s*$/, '') + after;
  const restOfLine = /^[ \t]*(\r?\n|$)/;
  return restOfLine.test(after)
    ? before.replace(/[ \t]*$/, '') + after.replace(restOfLine, '')
    : before + after.trimStart();
}

/** Without the line end that a block takes in. */
function spanOf(text: string, node: unknown): [start: number, end: number] {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return [start, start + text.slice(start, end).trimEnd().length];
}

function scalar(text: string): string {
  return /^[a-z][\w-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);
}

function withValue(under: unknown, [key, ...rest]: readonly string[], value: string | undefined): unknown {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isFields(under) ? under : {};
  const inner = withValue(old, rest, value);
  if (inner !== undefined) return { ...others, [key]: inner };
  return Object.keys(others).length > 0 ? others : undefined;
}
