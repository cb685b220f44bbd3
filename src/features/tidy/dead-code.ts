import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { normalPath } from '../../base/globs.ts';
import { headline } from '../../base/text.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { pathVariable } from '../../platform/package-files.ts';
import { runShell } from '../../platform/shell.ts';
import { manifestText } from '../../project/read/manifests.ts';

const MOST_OUTPUT_CHARACTERS = 20_000_000;
const INSTALLED = ['node_modules/.bin', '.venv/bin', '.venv/Scripts', 'venv/bin'];
const KNIP_KINDS = {
  files: 'file',
  exports: 'export',
  types: 'export',
  enumMembers: 'member',
  classMembers: 'member',
  namespaceMembers: 'member',
  dependencies: 'dependency',
  devDependencies: 'dev dependency',
} as const;

/** One thing that a tool takes for dead. */
export interface Suspect {
  path: string;
  line?: number;
  name?: string;
  kind: (typeof KNIP_KINDS)[keyof typeof KNIP_KINDS] | 'other';
  /** In words, such as "unused export total". */
  what: string;
  /** The tool has proved it, and no caller that it cannot see could matter. */
  proved?: boolean;
}

export interface DeadCode {
  suspects: Suspect[];
  notes: string[];
  /** Why a tool gave no answer. */
  failures: string[];
}

/** Runs the tools that the project has in `workspace`, or in the user's folder `root`. None is ever downloaded. */
export async function findDeadCode(
  { workspace, root, config }: { workspace: string; root: string; config: Config },
  files: readonly string[],
): Promise<DeadCode> {
  const pathKey = pathVariable();
  const folders = [
    ...[workspace, root].flatMap((folder) => INSTALLED.map((bin) => join(folder, bin))),
    ...(process.env[pathKey] ?? '').split(delimiter).filter(Boolean),
  ];
  const { commands, notes } = commandsFor(workspace, config, files, (program) =>
    folders.some((folder) => ['', '.cmd', '.exe'].some((suffix) => existsSync(join(folder, program + suffix)))),
  );
  const found: DeadCode = { suspects: [], notes, failures: [] };
  for (const command of commands) {
    const { exitCode, timedOut, output } = await runShell(command, {
      cwd: workspace,
      env: { [pathKey]: folders.join(delimiter) },
      timeoutSeconds: config.timeouts.check_seconds,
      mostCharacters: MOST_OUTPUT_CHARACTERS,
    });
    const suspects = suspectsIn(output).map(({ path, ...suspect }) => ({
      ...suspect,
      path: normalPath(isAbsolute(path) ? relative(workspace, path) : path),
    }));
    // These tools exit with an error when they find something. Vulture's 1 means that it could not read every file.
    const isBroken = command.startsWith('vulture')
      ? exitCode !== 0 && exitCode !== 3
      : exitCode !== 0 && !suspects.length;
    if (timedOut) found.failures.push(`\`${command}\` ran past timeouts.check_seconds.`);
    else if (isBroken) found.failures.push(`\`${command}\` failed: ${headline(output.replace(/\s*\n\s*/g, ' '))}`);
    else found.suspects.push(...suspects);
  }
  return found;
}

/** Reads knip's JSON, or else lines of `file:line: message`, as vulture and most other tools print. */
export function suspectsIn(output: string): Suspect[] {
  const lines = output.split(/\r?\n/);
  const report = lines.find((line) => /^\{"(issues|files)":/.test(line));
  return report === undefined ? lines.flatMap(suspectOnLine) : suspectsOfKnip(report);
}

function commandsFor(
  folder: string,
  { tidy }: Config,
  files: readonly string[],
  isInstalled: (program: string) => boolean,
): { commands: string[]; notes: string[] } {
  if (tidy.command.trim() !== '') return { commands: [tidy.command], notes: [] };
  const tools = [
    ...(files.includes('package.json') ? [{ name: 'knip', command: 'knip --reporter json --no-progress' }] : []),
    ...(files.some((path) => path.endsWith('.py')) ? [{ name: 'vulture', command: vultureCommand(folder) }] : []),
  ];
  const remedy = 'name another tool in tidy.command in .state/config.yaml.';
  return {
    commands: tools.filter(({ name }) => isInstalled(name)).map(({ command }) => command),
    notes:
      tools.length === 0
        ? [`Dead code was not looked for: knip and vulture do not suit this project. To look for it, ${remedy}`]
        : tools
            .filter(({ name }) => !isInstalled(name))
            .map(
              ({ name }) =>
                `Dead code was not looked for with ${name}, which is not installed. Install it, or ${remedy}`,
            ),
  };
}

/** Arguments are passed only where the project has no setting, since they would override it. */
function vultureCommand(folder: string): string {
  const settings =
    /^\[tool\.vulture\].*?(?=^\[|(?![\s\S]))/ms.exec(manifestText(folder, 'pyproject.toml') ?? '')?.[0] ?? '';
  const paths = /^\s*paths\s*=/m.test(settings) ? '' : ' .';
  return `vulture${paths}${/^\s*exclude\s*=/m.test(settings) ? '' : ' --exclude "*/.venv/*,*/venv/*,*/node_modules/*"'}`;
}

function suspectsOfKnip(report: string): Suspect[] {
  type Named = { name: string; line?: number };
  let parsed: { files?: string[]; issues?: ({ file: string } & Record<string, Named[] | Record<string, Named[]>>)[] };
  try {
    parsed = JSON.parse(report);
  } catch {
    return [];
  }
  // Before version 6, knip listed the files apart, and members under their owners.
  const issues = [...(parsed.files ?? []).map((file) => ({ file, files: [{ name: file }] })), ...(parsed.issues ?? [])];
  return issues.flatMap((issue) =>
    Object.entries(KNIP_KINDS).flatMap(([key, kind]) =>
      (Object.values(Object(issue)[key] ?? []).flat() as Named[]).map(
        ({ name, line }): Suspect =>
          kind === 'file'
            ? { path: issue.file, kind, what: 'unused file' }
            : { path: issue.file, line, name, kind, what: `unused ${kind} ${name}` },
      ),
    ),
  );
}

function suspectOnLine(text: string): Suspect[] {
  const [, path, line, what] = /^\s*(.+?):(\d+)(?::\d+)?:\s+(.+)$/.exec(text) ?? [];
  if (path === undefined || what === undefined) return [];
  const name = /^unused [\w ]+ '(.+?)'/.exec(what)?.[1];
  // An import may be there for its effect, and vulture's certain "variable" is an argument that callers pass.
  const proved = /^unreachable .*\(100% confidence/.test(what);
  return [{ path, line: Number(line), name, kind: 'other', what, proved }];
}
