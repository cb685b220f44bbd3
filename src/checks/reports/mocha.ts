import { countOf, type Failure, find, namedIfAll, Outline, type Reader, SEPARATOR, take } from './suite.ts';

const TEST = /( {2,})(?:([✔✓√])|-|\d+\)) (.*?)(?: \(\d+ms\))?$/;
const TITLE = /^( {2})+(?!at )\S/;

export const mocha: Reader = {
  summary: /^ {2}\d+ passing \(\d+\w+\)$/,
  read(lines, start, end) {
    const listStart = find(lines, /^(?! {2}\d+ (passing|pending|failing)\b)/, end);
    const summary = take(lines, end, listStart).join();
    const failed = countOf(summary, 'failing');
    const failures = takeFailures(lines, listStart, failed);
    const names = takePasses(lines, start, end);
    return { ...namedIfAll(names, countOf(summary, 'passing')), failures, complete: failures.length === failed };
  },
};

function takePasses(lines: string[], start: number, end: number): string[] {
  const outline = new Outline();
  const names: string[] = [];
  let isInObject = false;
  for (let index = start; index < end; index++) {
    const line = lines[index] ?? '';
    const [, indent, passed, title = ''] = TEST.exec(line) ?? [];
    // An object that a test logs is indented as a suite's title is.
    if (indent || /^\S/.test(line)) isInObject = !indent && /[[{]$/.test(line);
    if (indent && passed) names.push(outline.nameOf(indent.length, title));
    else if (!indent && (isInObject || !TITLE.test(line))) continue;
    else if (!indent) outline.open(line.search(/\S/), line.trim());
    take(lines, index);
  }
  return names;
}

/** Each entry has its number and its titles, one on each line, and a colon ends the last of them. */
function takeFailures(lines: string[], start: number, count: number): Failure[] {
  const entryAt = (number: number, from: number): number => find(lines, new RegExp(`^ {2}${number}\\) `), from);
  const failures: Failure[] = [];
  for (let index = entryAt(1, start); failures.length < count && index < lines.length; ) {
    const end = failures.length + 1 < count ? entryAt(failures.length + 2, index) : endOfList(lines, index);
    const entry = take(lines, index, end);
    const titles = entry.splice(0, find(entry, /:$/, 0) + 1).map((title) => title.trim());
    const name = titles.join(SEPARATOR).replace(/^\d+\) |:$/g, '');
    failures.push({ name, message: entry.join('\n'), broken: /"(before|after) (all|each)" hook/.test(name) });
    index = end;
  }
  return failures;
}

/** Two empty lines end the list, and whatever follows is another program's. */
function endOfList(lines: readonly string[], start: number): number {
  let index = start;
  while (index < lines.length && (lines[index] || lines[index + 1])) index++;
  return index;
}
