import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

let packageRoot: string | undefined;

/** The path of a file that ships with taskbus, whether this code runs from `dist/` or from `src/`. */
export function packageFile(...parts: string[]): string {
  if (packageRoot === undefined) {
    packageRoot = dirname(fileURLToPath(import.meta.url));
    while (!existsSync(join(packageRoot, 'package.json')) && dirname(packageRoot) !== packageRoot) {
      packageRoot = dirname(packageRoot);
    }
  }
  return join(packageRoot, ...parts);
}

/** The variables under which `taskbus` is this very program, however it was installed. */
export function withOwnCommand(): NodeJS.ProcessEnv {
  const name = pathVariable();
  return {
    [name]: [packageFile('dist', 'bin'), process.env[name]].filter(Boolean).join(delimiter),
    TASKBUS_NODE: process.execPath,
  };
}

/** Windows spells it Path, and a second spelling would be ignored. */
export function pathVariable(): string {
  return Object.keys(process.env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
}
