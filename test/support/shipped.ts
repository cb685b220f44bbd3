import { readdirSync, readFileSync } from 'node:fs';
import { parse as parsePath } from 'node:path';
import { parse } from 'yaml';
import { packageFile } from '../../src/platform/package-files.ts';

const filesOf = (folder) =>
  readdirSync(packageFile(folder)).map((file) => [
    parsePath(file).name,
    readFileSync(packageFile(folder, file), 'utf8'),
  ]);

/** The shipped modes and flows as their files state them, with no defaults filled in and nothing forgiven. */
export const shipped = {
  flows: new Map(filesOf('flows').map(([name, text]) => [name, parse(text)])),
  modes: new Map(
    filesOf('modes').map(([slug, text]) => {
      const [, front, prompt] = /^---\r?\n(.*?)\n---\r?\n(.*)$/s.exec(text);
      return [slug, { ...parse(front), slug, prompt }];
    }),
  ),
};
