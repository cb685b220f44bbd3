import { posix } from 'node:path';
import { parse } from 'jsonc-parser';

/** Returns the text of a project-relative file at the base, or undefined if it has none. */
export type ReadFile = (path: string) => Promise<string | undefined>;

interface Line {
  text: string;
  folder: string;
}

const INTERPRETER = /^(\.|source|(ba|da|z)?sh|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|pwsh)$/;
/** These words lead up to the program that really runs. */
const LEAD_IN = /^(\w+=.*|if|then|else|do|!|exec|time|env|cross-env|npx|uv|poetry|pdm|pipenv|bundle|run|c8|nyc|-.*)$/;
const FILE_OPTION = /^(-c|-r|-f|-p|--config|--config-file|--rcfile|--require|--import|--loader|--project|--file)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|npm-run-all|run-[sp])$/;
const MOST_LINES = 200;

/**
 * Finds the files that commands run as programs or load as configuration. It follows `package.json` scripts, make
 * targets and shell scripts. A file that is only an argument, as in `grep ok app.txt`, is the code under test.
 */
export async function namedScripts(commands: readonly string[], read: ReadFile): Promise<Set<string>> {
  const found = new Set<string>();
  const lines = new Map(commands.map((text) => [`.:${text}`, { text, folder: '.' }]));
  let left = MOST_LINES;
  for (const line of lines.values()) {
    if (left-- === 0) break;
    let { folder } = line;
    for (const words of simpleCommands(line.text)) {
      if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '.');
      const files = filesRunBy(words).map((file) => posix.join(folder, file));
      for (const file of files) found.add(file);
      for (const next of await linesRunBy(words, files, folder, read)) lines.set(`${next.folder}:${next.text}`, next);
    }
  }
  return found;
}

function simpleCommands(text: string): string[][] {
  // A script finds its neighbours through its own folder, which `linesRunBy` tries as well.
  const relative = text.replace(/\$\(dirname [^)]*\)\/|\$\{?\w+\}?\//g, './');
  return relative
    .replace(/(^|\s)#.*/g, '')
    .split(/[\n;&|()`]+/)
    .map((command) =>
      command
        .replace(/["']|^\s*[@-]/g, '')
        .split(/\s+|(?<=(?:^|\s)--[\w-]+)=/)
        .filter(Boolean),
    )
    .map((words) =>
      words.slice(
        Math.max(
          0,
          words.findIndex((word) => !LEAD_IN.test(word)),
        ),
      ),
    );
}

function filesRunBy([program = '', ...args]: readonly string[]): string[] {
  const options = args.filter((_, index) => FILE_OPTION.test(args[index - 1] ?? ''));
  const own = program.includes('/') ? [program] : [];
  if (!INTERPRETER.test(posix.basename(program))) return [...own, ...options.filter((word) => word.includes('.'))];
  const script = args.find((word) => !LEAD_IN.test(word) && !options.includes(word));
  if (script === undefined) return [...own, ...options];
  const file = args.includes('-m') ? `${script.replaceAll('.', '/')}.py` : script;
  return [...own, ...options, file, `${file}.js`];
}

async function linesRunBy(words: string[], files: string[], folder: string, read: ReadFile): Promise<Line[]> {
  const [program = '', ...args] = words;
  const inFolder = (text: string): Line => ({ text, folder });
  if (PACKAGE_MANAGER.test(program) || args.includes('--run')) {
    const scripts: Record<string, unknown> =
      parse((await read(posix.join(folder, 'package.json'))) ?? '')?.scripts ?? {};
    const isCalled = (name: string): boolean =>
      args.some((word) => (word.endsWith('*') ? name.startsWith(word.replace(/\*+$/, '')) : word === name));
    return Object.entries(scripts)
      .filter(([name]) => isCalled(name) || isCalled(name.replace(/^(pre|post)/, '')))
      .map(([, text]) => inFolder(String(text)));
  }
  if (program === 'make') return recipesOf((await read(posix.join(folder, 'Makefile'))) ?? '', args).map(inFolder);
  const lines: Line[] = [];
  for (const file of files) {
    const text = await read(file);
    if (text !== undefined && (/\.(ba)?sh$/.test(file) || /^#!.*sh\b/.test(text)))
      lines.push(inFolder(text), { text, folder: posix.dirname(file) });
  }
  return lines;
}

/** A prerequisite comes back as one more `make` command. With no target, make takes the first. */
export function recipesOf(makefile: string, args: readonly string[]): string[] {
  const rules = [...makefile.matchAll(/^(\w[^\n:=]*):(?!=)(.*)((?:\r?\n\t.*)*)/gm)];
  const targets = args.filter((word) => !LEAD_IN.test(word));
  return rules
    .filter(([, names = ''], index) =>
      targets.length === 0 ? index === 0 : names.split(/\s+/).some((name) => targets.includes(name)),
    )
    .map(([, , needs = '', recipe]) => `${needs.trim() && `make ${needs}`}${recipe}`);
}
