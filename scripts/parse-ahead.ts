import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { valueOrThrow } from '../src/base/problem.ts';
import { parseFlow } from '../src/catalog/catalog-file.ts';
import { parseMode } from '../src/catalog/parse-mode.ts';
import { PARSED_AHEAD_FILE } from '../src/catalog/parsed-ahead.ts';
import { packageFile } from '../src/platform/package-files.ts';

/** Parses the shipped modes and flows once, so that no command has to. */
export function parseAhead(): void {
  const parsed = (folder: string, parse: (text: string, file: string) => unknown): [string, unknown][] =>
    readdirSync(packageFile(folder)).map((name) => {
      const text = readFileSync(packageFile(folder, name), 'utf8');
      return [text, parse(text, `${folder}/${name}`)];
    });
  const modes = parsed('modes', (text, file) => valueOrThrow(parseMode(text, file)));
  const flows = parsed('flows', (text, file) => valueOrThrow(parseFlow(text, file)).content);
  writeFileSync(PARSED_AHEAD_FILE, JSON.stringify([...modes, ...flows]));
}
