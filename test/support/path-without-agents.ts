import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, parse } from 'node:path';
import { AGENT_CLI_NAMES, isAgentCli } from '../../src/core/catalog/catalog.ts';
import { findProgram } from '../../src/platform/find-program.ts';

/**
 * The PATH with the developer's own agent CLIs hidden, so that no test finds one and spends their subscription.
 * A folder that holds one gives way to a folder of links to its other programs.
 */
export const PATH_WITHOUT_AGENTS = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => (AGENT_CLI_NAMES.some((name) => findProgram(name, folder)) ? linksTo(folder) : folder))
  .join(delimiter);

function linksTo(folder: string): string {
  const links = mkdtempSync(join(tmpdir(), 'taskbus-path-'));
  process.once('exit', () => rmSync(links, { recursive: true, force: true }));
  for (const file of readdirSync(folder))
    if (!isAgentCli(parse(file).name)) symlinkSync(join(folder, file), join(links, file));
  return links;
}
