import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const SETTINGS = String.raw`(?:\w+=(?:"[^"]*"|\S*) +)*`;
const SCRIPT = new RegExp(`^${SETTINGS}(npm|pnpm|yarn) (?:run +([\\w:.-]+)|(test))$`);
const LAUNCHER = new RegExp(
  `^(?:cross-env )?${SETTINGS}(?:npx |(?:pnpm|yarn) (?:exec )?|(?:uv|poetry) run .*?(?=python))?`,
);
/** With any of these, something may read the runner's output, or `&&` may not be what separates commands. */
const NOT_PLAIN = /[|<>`;\n#(\\]|(?<!&)&(?!&)/;

/**
 * Adds the flags with which each test runner in `command` names all of its tests. The flags change what is printed and
 * how far a red run goes, but never whether it passes. A command that is more than `a && b` is left as it is.
 */
export function askForNames(command: string, folder: string): string {
  if (NOT_PLAIN.test(command)) return command;
  const parts = command.trim().split(' && ');
  if (parts.some((part) => /["']/.test(part.replace(/"[^"]*"|'[^']*'/g, '')))) return command;
  // After a `cd`, the scripts are another package's.
  const moves = parts.some((part) => /^(cd|pushd) /.test(part));
  return parts.map((part) => (!moves && throughScript(part, folder)) || withFlags(part)).join(' && ');
}

/** pytest takes its flags from the environment too, which reaches it through make and scripts. */
export function variablesForNames(): NodeJS.ProcessEnv {
  return { PYTEST_ADDOPTS: `-rpfE ${process.env.PYTEST_ADDOPTS ?? ''}`.trim() };
}

function withFlags(command: string): string {
  const launcher = LAUNCHER.exec(command)?.[0] ?? '';
  const program = command.slice(launcher.length);
  const after = (start: RegExp, flag: string, present: RegExp): string | undefined =>
    start.test(program) && !present.test(program) ? launcher + program.replace(start, `$& ${flag}`) : undefined;
  const flag = javaScriptFlag(command);
  return (
    // Go wants `-C` to be the first flag.
    after(/^go test(?= |$)/, '-v', / --?(v|json|test\.v|C)\b/) ??
    after(/^cargo (\+\S+ )?test(?= |$)/, '--no-fail-fast', / --no-fail-fast/) ??
    after(
      /^\S*python[\d.]* -m unittest( discover)?(?= |$)/,
      '-v',
      / (-[vq]|--verbose|--quiet)\b|(?<!unittest) discover\b/,
    ) ??
    after(/^(\.\/)?gradlew?(?= )/, '--continue', / --continue/) ??
    (flag ? `${command} ${flag}` : command)
  );
}

/** A flag reaches only the last command of a script. */
function throughScript(command: string, folder: string): string | undefined {
  const [, installer, named, test] = SCRIPT.exec(command) ?? [];
  if (!installer) return undefined;
  const script = scriptOf(folder, named ?? test ?? '');
  const flag = NOT_PLAIN.test(script) ? undefined : javaScriptFlag(script.split('&&').at(-1)?.trim() ?? '');
  return flag && `${command} ${installer === 'npm' ? '-- ' : ''}${flag}`;
}

function javaScriptFlag(command: string): string | undefined {
  const program = command.replace(LAUNCHER, '');
  if (/ --(\s|$|verbose|no-verbose|json|reporter)/.test(program)) return undefined;
  if (/^jest(?= |$)/.test(program)) return '--verbose';
  return /^vitest(?= |$)/.test(program) ? '--reporter=verbose' : undefined;
}

function scriptOf(folder: string, name: string): string {
  try {
    return String(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').trimStart()).scripts[name]);
  } catch {
    return '';
  }
}
