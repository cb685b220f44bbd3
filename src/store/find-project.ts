import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { refusal } from '../base/problem.ts';
import { type Layout, layoutOf } from './layout.ts';

/** The project that `folder` lies in. Results or a config alone make one too, so that a missing plan is reported. */
export function findProject(folder: string): Layout {
  const start = existingFolder(folder);
  for (let at = start; ; at = dirname(at)) {
    const layout = layoutOf(at);
    if ([layout.overview, layout.results, layout.config].some(existsSync)) return layout;
    if (dirname(at) === at) break;
  }
  throw refusal(
    `There is no project_overview.json in ${start} or above it.`,
    'Run `taskbus init` to set a project up.',
  );
}

export function existingFolder(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(folder);
  throw refusal(`There is no folder ${resolve(folder)}.`);
}
