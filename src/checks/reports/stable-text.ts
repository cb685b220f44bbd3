import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { pathToFileURL } from 'node:url';

const TEMPORARY = ['/private/var/folders', '/var/folders', '/private/tmp', '/var/tmp', '/tmp', tmpdir()];

/** What differs between two runs of the same code. */
const CHANGING = [
  new RegExp(`(?<![\\w.])(${TEMPORARY.map(literal).join('|')})[\\\\/][^\\s'"\`:,)\\]]+`, 'g'),
  /\b\d{4}-\d\d-\d\d[T _]\d\d[:_]\d\d[:_]\d\d([.,_]\d+)?(Z|[+-]\d\d:?\d\d)?/g,
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  // These are the addresses of objects, as C, Python and Go print them, and then as Java does.
  /\b0x[\da-f]{6,}\b/gi,
  /(?<=[\w;]@)[\da-f]{5,8}\b/g,
  /(?<=\$\$Lambda)\$\d+/g,
  /(?<=(localhost|127\.0\.0\.1):)\d{5}\b/g,
  /\b[12]\d{12}\b/g,
  /(?<=\(line )\d+(?=\))/g,
];

/** The form in which a test's name or a line of output is compared with that of another run. */
export function stableText(text: string): string {
  return CHANGING.reduce((stable, pattern) => stable.replace(pattern, '…'), text);
}

/** Makes the paths in `text` relative to `folder`, since the base and the agent each have a folder of their own. */
export function withoutFolder(text: string, folder: string): string {
  const paths = [realpathSync(folder), folder].flatMap((path) => [pathToFileURL(path).href, `file://${path}`, path]);
  const pattern = new RegExp(`(?<![\\w.-])(?:${paths.map(literal).join('|')})(?:([\\\\/])|(?![\\w-]))`, 'g');
  return text.replace(pattern, (_path, slash) => (slash ? '' : '.'));
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
