import { posix } from 'node:path';
import { literal, tryGit } from '../../../git/git.ts';
import { isAtOrBelow, LANGUAGES, type Part } from './project-parts.ts';

const PLAIN_FOLDER = /^[\w-]+(\/[\w-]+)*$/;
const PROSE = ['md', 'mdx', 'rst'].map((extension) => `:(exclude)*.${extension}`);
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
  return skipped.length > 0 && !(await mayReach(root, part, others)) ? skipped.map((glob) => `!${glob}`) : undefined;
}

function sourcesOf({ tool, folder }: Part, files: string[]): string[] {
  const language = LANGUAGES.find((one) => one.tool === tool);
  const sources = files.filter((file) => isAtOrBelow(file, folder) && language?.sources.test(file));
  return [...new Set(sources.map((file) => `${folder}/**/*${posix.extname(file)}`))];
}

/** Whether the part holds a link, or spells one of the folders' names as a path would, as in `../api` or `"api"`. */
async function mayReach(root: string, { folder }: Part, others: Part[]): Promise<boolean> {
  const names = `(${others.flatMap((other) => other.folder.split('/')).join('|')})`;
  const asPath = `\\.\\.[/\\]+${names}([^[:alnum:]_-]|$)|["'\`]${names}[/\\"'\`]`;
  const [search, listing] = await Promise.all([
    tryGit(root, ['grep', '-qIE', '--untracked', '-e', asPath, '--', literal(folder), ...PROSE]),
    tryGit(root, ['ls-files', '--stage', '--', literal(folder)]),
  ]);
  return search.exitCode !== 1 || LINK_MODE.test(listing.stdout.toString());
}
