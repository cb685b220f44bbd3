import { isDeepStrictEqual } from 'node:util';
import { isExclusion } from '../../base/globs.ts';
import { formatProblem } from '../../base/problem.ts';
import { loadConfig } from '../../catalog/load-config.ts';
import type { Check, Config } from '../../core/catalog/catalog.ts';
import { idKey } from '../../core/plan/ids.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { parseOverview } from '../../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { filesAtCommit } from '../../git/history/branch-range.ts';
import type { Repository } from '../../git/repository.ts';
import { writeDurably } from '../../platform/files.ts';
import { layoutOf } from '../../store/layout.ts';

/** The id keys of the tasks that were finished at the commit. */
export async function finishedAt(repository: Repository, commit: string): Promise<Set<string>> {
  const files = await filesAtCommit(repository, commit, [OVERVIEW_FILE, '.state/archive']);
  const tasks = [...files.values()].flatMap((bytes) => {
    const parsed = parseOverview(bytes, { skipGraph: true });
    return parsed.ok ? parsed.value.overview.tasks : [];
  });
  return new Set(tasks.filter(isDone).map(({ taskId }) => idKey(taskId)));
}

/** Adds the checks and test files that the commit's config names, since a branch can edit its own. Nothing gets fixed. */
export async function withBaseRules(
  repository: Repository,
  commit: string,
  config: Config,
  scratch: string,
  notice: (text: string) => void,
): Promise<Config> {
  const [bytes = ''] = (await filesAtCommit(repository, commit, ['.state/config.yaml'])).values();
  writeDurably(layoutOf(scratch).config, bytes);
  const read = loadConfig(layoutOf(scratch));
  if (!read.ok) notice(`The merge base's checks are left out. ${read.problems.map(formatProblem).join(' ')}`);
  const base = read.ok ? read.value : config;

  const regular = ({ checks }: Config): Check[] => checks.filter(({ on_demand }) => !on_demand);
  const isKept = (old: Check): boolean =>
    regular(config).some(({ run, report }) => isDeepStrictEqual([run, report], [old.run, old.report]));
  const dropped = regular(base).flatMap((old) =>
    isKept(old) ? [] : { ...old, name: `${old.name} (of the merge base)` },
  );
  const both = (key: 'test_files' | 'harness'): string[] => [
    ...base[key],
    ...config[key].filter((glob) => !isExclusion(glob)),
  ];
  return {
    ...config,
    checks: [...regular(config), ...dropped].map((check) => ({ ...check, fix: undefined, paths: undefined })),
    test_files: both('test_files'),
    harness: both('harness'),
  };
}
