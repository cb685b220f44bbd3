import { plural } from '../../base/text.ts';
import { apiKeys } from '../../platform/api-keys.ts';
import { BoundedOutput } from '../../platform/bounded-output.ts';
import type { Failure } from './suite.ts';

const MOST_EXPLAINED = 8;
const MOST_NAMED = 30;
const MOST_IN_MESSAGES = 4500;
const MOST_IN_NAMES = 1500;
/** What follows the failures may be the only sign of another fault, such as too little coverage. */
const MOST_IN_REST = 2000;
const MOST_IN_REST_ALONE = 8000;
const LIBRARY_FRAME =
  /^\s*(at|❯) .*(\bnode:|node_modules|<anonymous>\)|\((index \d+|native)\)|\b(org\.(junit|gradle|apache\.maven|testng)|java\.base|jdk\.\w+)[./])/;

/** Words a failing run for a reader: the failing tests and their messages, and then what else it printed. */
export function failureDetails(failures: readonly Failure[], passes: number, rest: readonly string[]): string {
  const other = tidy(rest.filter((line) => !line.startsWith('[INFO]')));
  if (failures.length === 0) {
    return `${plural(passes, 'test')} passed, and none is named as failing.\n${bounded(other, MOST_IN_REST_ALONE)}`.trim();
  }
  const explained = failures.slice(0, MOST_EXPLAINED).map(({ name, message }, _index, { length }) => {
    const text = bounded(tidy(withoutIndent(message.split('\n'))), Math.floor(MOST_IN_MESSAGES / length));
    return `✖ ${bounded(name, MOST_IN_NAMES / 5)}\n${text.replace(/^(?=.)/gm, '  ')}`.trimEnd();
  });
  const named = failures.slice(MOST_EXPLAINED, MOST_NAMED).map(({ name }) => `✖ ${name}`);
  return [
    `${failures.length} failed, ${passes} passed:`,
    ...explained,
    bounded(named.join('\n'), MOST_IN_NAMES),
    failures.length > MOST_NAMED && `… and ${failures.length - MOST_NAMED} more`,
    other && `Other output:\n${bounded(other, MOST_IN_REST)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function tidy(lines: readonly string[]): string {
  const own = lines.filter((line) => line.trim() !== '' && !LIBRARY_FRAME.test(line));
  return own.map((line) => line.trimEnd()).join('\n');
}

function withoutIndent(lines: readonly string[]): string[] {
  const indent = /^ */.exec(lines.find((line) => line.trim()) ?? '')?.[0] ?? '';
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

/** A message may come from a report file, in which nothing has been masked. */
function bounded(text: string, most: number): string {
  const output = new BoundedOutput(most);
  output.add(text);
  return output.text(apiKeys());
}
