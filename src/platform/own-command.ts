import { delimiter } from 'node:path';
import { packageFile } from './package-files.ts';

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
