import { posix } from 'node:path';
import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import { type Attempt, timeoutMs } from '../attempt.ts';
import { shorten } from '../clip.ts';
import { locate } from './access.ts';
import { readTextFile } from './read.ts';
import { defineTool, type ToolOutput } from './tool.ts';
import { walk } from './walk.ts';

interface Scope {
  path?: string;
  glob?: string;
}

const MOST_FILES = 500;
const MOST_MATCHES = 100;
const MATCH_CHARACTERS = 200;
const LONGEST_SECONDS = 20;
const SCOPE = {
  path: { type: 'string', description: 'A folder or file; by default the whole project.' },
  glob: { type: 'string', description: 'Only files that match, such as *.ts or src/**/*.py.' },
};

export const list = defineTool<Scope>({
  name: 'list',
  description: 'Lists the files below a folder, shallowest first. Skips what git ignores, unless path is inside it.',
  properties: SCOPE,
  required: [],
  run: (scope, attempt) => collect(filesIn(scope, attempt), MOST_FILES, attempt),
});

export const search = defineTool<Scope & { pattern: string; ignore_case?: boolean }>({
  name: 'search',
  description: 'Finds lines in text files, as path:line:text. Skips what git ignores, unless path is inside it.',
  properties: {
    pattern: { type: 'string', minLength: 1, description: 'A JavaScript regular expression.' },
    ...SCOPE,
    ignore_case: { type: 'boolean' },
  },
  required: ['pattern'],
  run({ pattern, ignore_case, ...scope }, attempt) {
    const matches = matchesIn(filesIn(scope, attempt), new RegExp(pattern, ignore_case ? 'i' : ''), attempt);
    return collect(matches, MOST_MATCHES, attempt);
  },
});

function* filesIn({ path = '.', glob }: Scope, attempt: Attempt): Iterable<string> {
  const start = locate(path, attempt);
  const wanted = glob ? picomatch(glob, { dot: true, basename: !glob.includes('/') }) : () => true;
  for (const file of walk(attempt.workspace, start)) {
    if (wanted(file) || (start.path !== file && wanted(posix.relative(start.path, file)))) yield file;
  }
}

function* matchesIn(paths: Iterable<string>, pattern: RegExp, attempt: Attempt): Iterable<string> {
  for (const path of paths) {
    for (const [at, line] of linesOf(path, attempt).entries()) {
      if (pattern.test(line)) yield `${path}:${at + 1}:${shorten(line, MATCH_CHARACTERS)}`;
    }
  }
}

/** Returns no lines for a file that `read` would refuse. The text is masked first, so no pattern can reveal a key. */
function linesOf(path: string, attempt: Attempt): string[] {
  try {
    return attempt.mask(readTextFile(locate(path, attempt)).toString()).split(/\r?\n/);
  } catch {
    return [];
  }
}

function collect(lines: Iterable<string>, most: number, attempt: Attempt): ToolOutput {
  const found: string[] = [];
  const gather = () => {
    for (const line of lines) if (found.push(line) > most) break;
  };
  try {
    // Nothing but this timeout can interrupt a regular expression that backtracks without end.
    runInNewContext('gather()', { gather }, { timeout: timeoutMs(attempt, LONGEST_SECONDS) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return {
      text: [...found, '[This took too long. Narrow the path, or simplify the pattern.]'].join('\n'),
      isError: true,
    };
  }
  if (found.length > most) found[most] = `[These are the first ${most}. Narrow it down with path or glob.]`;
  return { text: found.join('\n') || 'Nothing was found.' };
}
