import { posix } from 'node:path';
import { tryGit } from '../../../git/git.ts';
import { isAtOrBelow, LANGUAGES, type Part } from './project-parts.ts';

const PLAIN_FOLDER = /^[\w-]+(\/[\w-]+)*$/;
const NEVER_RUN = [
  '*.md',
  '*.mdx',
  '*.rst',
  '.github/workflows',
  '.gitlab-ci.yml',
  '.gitignore',
  '.gitattributes',
  '.state',
];
const LINK_MODE = /^120000 /m;

/**
 * The `paths` for a part's checks: all but the source files of other languages, in folders beside its own. There are
 * none if the part may reach into any such folder, since that one may reach the rest.
 */
export async function pathsFor(
  root: string,
  part: Part,
  parts: Part[],
  files: string[],
): Promise<string[] | undefined> {
  const isBeside = ({ folder }: Part): boolean =>
    !isAtOrBelow(folder, part.folder) && !isAtOrBelow(part.folder, folder);
  const others = parts.filter(isBeside);
  if (!others.every(({ folder }) => PLAIN_FOLDER.test(folder))) return undefined;
  // A package of the same language can be imported by its name.
  if (parts.some(({ tool, folder }) => tool === part.tool && folder !== part.folder)) return undefined;
  const skipped = others.flatMap((other) => sourcesOf(other, files));
  return skipped.length > 0 && !(await mayReachInto(root, others)) ? skipped.map((glob) => `!${glob}`) : undefined;
}

function sourcesOf({ tool, folder }: Part, files: string[]): string[] {
  const language = LANGUAGES.find((one) => one.tool === tool);
  const sources = files.filter((file) => isAtOrBelow(file, folder) && language?.sources.test(file));
  return [...new Set(sources.map((file) => `${folder}/**/*${posix.extname(file)}`))];
}

/**
 * Whether anything outside these folders is a link, or spells one of their names as a path would. The part's own files
 * are not all that counts, since its tests may run a script that lies elsewhere.
 */
async function mayReachInto(root: string, parts: Part[]): Promise<boolean> {
  const name = `(${parts.map(({ folder }) => posix.basename(folder)).join('|')})`;
  const [before, after] = ['(^|[^[:alnum:]_.-])', '([^[:alnum:]_.-]|$)'];
  const spellings = [`${before}${name}[/\\]`, `([/\\=]|(cd|pushd|-C|:) +)${name}${after}`, `["'\`]${name}["'\`]`];
  const outside = ['.', ...[...NEVER_RUN, ...parts.map(({ folder }) => folder)].map((path) => `:(exclude)${path}`)];
  const [search, listing] = await Promise.all([
    tryGit(root, ['grep', '-qIE', '--untracked', '-e', spellings.join('|'), '--', ...outside]),
    tryGit(root, ['ls-files', '--stage', '--', ...outside]),
  ]);
  return search.exitCode !== 1 || LINK_MODE.test(listing.stdout.toString());
}
