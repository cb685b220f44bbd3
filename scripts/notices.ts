import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice|third.?party)/i;

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** The licences of the packages in the bundles. They are not installed beside taskbus, so their terms travel here. */
export function thirdPartyNotices(root: string, bundles: readonly Metafile[]): string {
  const inputs = bundles.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))));
  const heading = 'The files in this folder hold code from the packages below, under their own licences.';
  return `${[heading, ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

function noticeOf(folder: string): string {
  const { name, version, license, author }: Manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, and so may not be bundled.`);
  const by = typeof author === 'string' ? author : (author?.name ?? 'its authors');
  const terms = texts.join('\n\n') || `By ${by}. The package names its licence, and holds no text of it.`;
  return `${name} ${version} (${license ?? 'see below'})\n\n${terms}`;
}
