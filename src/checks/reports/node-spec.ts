import { AT_MARGIN, type Failure, find, type Reader, SEPARATOR, take, takeAll, takeBlocks } from './suite.ts';

const GROUP = /( *)▶ (.*)$/;
const RESULT = /( *)([✔✖⚠﹣]) (.*?)(?: \([\d.e-]+ms\))( # .*)?$/;
/** A test that was cancelled before it began has no duration. */
const CANCELLED = /^( *)(✖) (.*)$/;
const MOST_PRINTED = 30;

/** node:test's `spec` reporter, which is the default for a pipe from Node 23 on. The names are those of its TAP. */
export const nodeSpec: Reader = {
  summary: /^ℹ tests \d+$/,
  read(lines, start, end) {
    const messages = takeMessages(lines, end);
    const passed: string[] = [];
    const failures: Failure[] = [];
    const groups: { indent: string; title: string; passes: number; failures: number }[] = [];
    let printedFrom = start;
    for (let index = start; index < end; index++) {
      const line = lines[index] ?? '';
      const [, indent = '', mark, title = '', directive] = RESULT.exec(line) ?? CANCELLED.exec(line) ?? [];
      const opened = mark ? undefined : GROUP.exec(line);
      if (!mark && !opened) continue;
      const printed = lines.slice(Math.max(printedFrom, index - MOST_PRINTED), index);
      // Node 20 prints each error here too.
      const hasError = mark === '✖' && lines[index + 1]?.startsWith(`${indent}  `);
      take(lines, index, hasError ? find(lines, new RegExp(`^(?!${indent}  )`), index + 1, end) : index + 1);
      printedFrom = index;
      if (opened) {
        groups.push({
          indent: opened[1] ?? '',
          title: opened[2] ?? '',
          passes: passed.length,
          failures: failures.length,
        });
        continue;
      }

      const group = groups.at(-1)?.indent === indent ? groups.pop() : undefined;
      const name = [...groups.map((one) => one.title), title].join(SEPARATOR);
      if (directive || mark === '﹣') {
        if (group) [passed.length, failures.length] = [group.passes, group.failures];
      } else if (mark === '✔') {
        if (!group) passed.push(name);
      } else if (!group || group.failures === failures.length) {
        const message = messages.get(title)?.shift() ?? '';
        const isFile = message.trim() === "'test failed'";
        failures.push({ name, message: isFile ? printed.join('\n') : message, broken: isFile || group !== undefined });
      }
    }
    return { passed, failures, unnamed: 0, complete: true };
  },
};

/** The errors come after the summary and any table of coverage, under the last part of each test's name. */
function takeMessages(lines: string[], summary: number): Map<string, string[]> {
  const after = find(lines, /^(?!ℹ |$)/, summary);
  takeAll(lines, /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/, summary, after);
  const messages = new Map<string, string[]>();
  if (lines[after] !== '✖ failing tests:') return messages;
  const end = find(lines, /^(?![✖⚠] |test at )\S/, after);
  take(lines, after);
  const heading = /^[✖⚠] (.*?)( \([\d.e-]+ms\))?( # .*)?$/;
  for (const { title, message } of takeBlocks(lines, { heading, stop: AT_MARGIN }, after, end)) {
    messages.set(title, [...(messages.get(title) ?? []), message]);
  }
  take(lines, after, end);
  return messages;
}
