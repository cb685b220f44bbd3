import { stableText } from './stable-text.ts';

/** What a failing command found fault with. */
export interface Complaints {
  /** Two complaints are the same if their `key` is. The `text` is what the command printed. */
  each: { key: string; text: string }[];
  /** The lines that only count problems, with the largest count first. */
  totals: { count: number; text: string }[];
}

/** Lines that report progress, or that only add to the complaint above them. */
const NO_COMPLAINT = [
  // Lines without a word, and excerpts of code, which change with any edit nearby.
  /^\P{L}*$/u,
  /^\s*(>\s*)?\d*\s*[|│┃]/,
  /^\s*(\d+ +\d* *│|\d+ [-+~]( |$)|[-+] \|)/,
  // Hints and stack traces.
  /^\s*(= )?(help|note|hint):|: note: |^For more information about /i,
  /^\s+at \S|^\s*❯ .*:\d+:\d+$|^Traceback |^\s+File ".*", line \d+|^\s*\.\.\. \d+ more$/,
  // Tests and files that passed.
  /^\s*(ok\b|PASS(ED)?\b|[✓✔√])|(\.\.\.*|:)\s*(ok|passed|done|skipped)$/i,
  // Package managers and build tools.
  /^(> |\$ |npm (notice|warn)\b|go: downloading |# \S+( \[\S+\])?$|\[INFO\]|Starting a Gradle Daemon)/i,
  /^\s*(Compiling|Checking|Downloading|Downloaded|Updating|Locking|Adding|Blocking|Finished|Fresh|Running) /,
  /^warning: build failed, waiting|^error: (could not compile|aborting due)|^make(\[\d+\])?: (Entering|Leaving) |^\d+ actionable tasks?:/,
  // Rows of a coverage table, and of the table that ends tsc's output.
  /\|\s+[\d.]+\s+\||^\S+(\s+\d+){2,}\s+[\d.]+%|^Errors +Files$|^ +\d+ +\S+:\d+$/,
];
const PLACE = /^\s*(\[\w+\] )?(\S+\.\w+(:\d+|\(\d+|:\[\d+)|\d+:\d+\s)/;
const PROBLEMS =
  /(?<![\w.:])(\d+) (?:\w+ )?(?:error|warning|problem|issue|failure|failed|failing|offense|violation|fixable|fix)(?:e?s)?\b/gi;
const FILES = /\b(\d+ (source )?|the above )files?\b/;
const TIME = /\b\d+(\.\d+)?\s?(ns|[µμu]s|ms|s|secs?|seconds?|m|mins?|minutes?)\b|\b\d+m[\d.]+s\b/g;
const DATE = /\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\d+ )?[A-Z][a-z]{2}\b|(?<=\d )[AP]M\b/g;
// A number that is part of a name, as in `E501` or `2.txt`, or that is quoted, tells one complaint from another.
const NUMBER = /(?<![\w'"`])\d+(?![\w'"`]|\.[a-z])/gi;

/** The first `logged` lines may hold whatever passing tests printed, so they count only if they name a place. */
export function complaintsIn(output: string, logged = 0): Complaints {
  const complaints: Complaints = { each: [], totals: [] };
  const lines = output.split('\n').map((line) => line.slice(0, 1000));
  let heading = '';
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1] ?? '';
    if (NO_COMPLAINT.some((pattern) => pattern.test(line)) || isCode(lines, index) || /^\s*--> /.test(line)) continue;
    const counts = PLACE.test(line) ? [] : [...line.matchAll(PROBLEMS)].map(([, count]) => Number(count));
    if (counts.length > 0 && index >= logged) complaints.totals.push({ count: Math.max(...counts), text: line.trim() });
    if (counts.length > 0 || (FILES.test(line) && !PLACE.test(line))) continue;
    // ESLint names a file once, above its complaints. rustc and Ruff name it on the line below each.
    const isUnderHeading = (text: string): boolean => /^\s+\d+:\d+\s/.test(text);
    if (isUnderHeading(next) && /^\S/.test(line)) {
      heading = line;
      continue;
    }
    const place = isUnderHeading(line) ? heading : (/^\s*--> (.*)/.exec(next)?.[1] ?? '');
    if (index < logged && !place && !PLACE.test(line)) continue;
    const text = `${place} ${line}`.trim().replace(/\s+/g, ' ');
    complaints.each.push({ key: keyOf(text), text });
  }
  complaints.totals.sort((a, b) => b.count - a.count);
  return complaints;
}

/** Python, javac and tsc quote code with no margin, and Ruff shows the lines that its fix would remove. */
function isCode(lines: readonly string[], index: number): boolean {
  let above = index;
  while (above > index - 50 && /^ +-( |$)/.test(lines[above] ?? '')) above--;
  if (above < index && /^\s*\d*\s*[|+]|^help: /.test(lines[above] ?? '')) return true;
  const isUnderlined = /^\s*[~^]+\s*$/.test(lines[index + 1] ?? '');
  return isUnderlined || (/^\s+File "/.test(lines[index - 1] ?? '') && /^ {4}/.test(lines[index] ?? ''));
}

function keyOf(text: string): string {
  return stableText(text)
    .replace(/\b0x[\da-f]+/g, '0')
    .replace(TIME, '0')
    .replace(DATE, '')
    .replace(NUMBER, '0')
    .replace(/(?<=\b0 \w+)s\b/g, '')
    .replace(/([=─━⎯_-])\1+/g, '$1');
}
