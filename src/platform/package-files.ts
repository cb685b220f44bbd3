import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
