import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { valueOrThrow } from '../../base/problem.ts';
import { parseConfig } from '../../catalog/load-config.ts';
import { type Catalog, findMode, slugOf } from '../../core/catalog/catalog.ts';
import { spliceYaml } from '../../formats/yaml/splice.ts';
import type { Adjustment, FileChange, Trial } from '../../generated/formats.ts';
import { namesIn, readIfPresent } from '../../platform/files.ts';
import { packageFile } from '../../platform/package-files.ts';
import { fileChange } from '../../store/file-changes.ts';
import type { Layout } from '../../store/layout.ts';

const CONFIG = '.state/config.yaml';
const TIERS = ['cheap', 'standard', 'smart'];

/** The mode or route that a pattern is about. */
export function subjectOf(pattern: string): { isRoute: boolean; name: string } {
  return { isRoute: pattern.startsWith('route:'), name: pattern.slice(pattern.indexOf(':') + 1) };
}

/** Normalises an adjustment to one line with the catalog's names. Throws if it is invalid or would change nothing. */
export function checkedAdjustment(catalog: Catalog, given: Adjustment): Adjustment {
  const { pattern, set } = given;
  const settable = subjectOf(pattern).isRoute ? ['description', 'mode', 'flow'] : ['prompt', 'tier'];
  if (!settable.includes(set)) throw new Error(`It can set only: ${settable.join(', ')}.`);
  const text = given.to.replace(/\s+/g, ' ').trim();
  const known = {
    tier: TIERS.find((tier) => tier === text.toLowerCase()),
    mode: findMode(catalog, text)?.slug,
    flow: catalog.flows.has(text) ? text : undefined,
    prompt: text,
    description: text,
  };
  const to = known[set];
  if (!to) throw new Error(`There is no ${set} named "${text}".`);
  const adjustment = { pattern, set, to, ...(given.why && { why: given.why }) };
  if (isInForce(catalog, adjustment)) throw new Error(`The ${set} says that already.`);
  return adjustment;
}

export function isInForce({ modes, config }: Catalog, { pattern, set, to }: Adjustment): boolean {
  const { name } = subjectOf(pattern);
  if (set === 'prompt') return modes.get(name)?.prompt.split(/\r?\n/).includes(to) === true;
  return (set === 'tier' ? modes.get(name)?.tier : config.routes[name]?.[set]) === to;
}

export function adjustmentText({ pattern, set, to }: Adjustment): string {
  const { isRoute, name } = subjectOf(pattern);
  if (set === 'prompt') return `Add "${to}" to the prompt of ${name}`;
  return `Set the ${set} of ${isRoute ? 'the route ' : ''}${name} to ${set === 'description' ? `"${to}"` : to}`;
}

/** Returns the file change for an adjustment, and the old value that a rollback needs. Throws if it cannot be made. */
export function changeFor(layout: Layout, adjustment: Adjustment): { file: FileChange; was?: string } {
  if (adjustment.set === 'prompt') {
    const { path, own, shipped } = modeFile(layout, adjustment);
    const text = own ?? shipped ?? '';
    const eol = text.includes('\r\n') ? '\r\n' : '\n';
    const file = fileChange(layout, path, `${text}${text.endsWith('\n') ? '' : eol}${eol}${adjustment.to}${eol}`);
    return own === undefined ? { file } : { file, was: path };
  }
  const keys = keysOf(adjustment);
  if (parseDocument(textOf(layout.localConfig) ?? '').hasIn(keys))
    throw new Error(`.state/config.local.yaml sets ${keys.join('.')}, and only you change that file.`);
  const was: unknown = parseDocument(textOf(layout.config) ?? '').getIn(keys);
  return { file: configWith(layout, keys, adjustment.to), ...(typeof was === 'string' && { was }) };
}

/** Reverts that one change, and keeps any other edits to the file. */
export function rollbackFor(layout: Layout, { adjustment, was }: Trial): FileChange {
  if (adjustment.set !== 'prompt') return configWith(layout, keysOf(adjustment), was);
  const { path, own = '', shipped } = modeFile(layout, adjustment);
  const lines = own.split(/(?<=\n)/);
  const index = lines.findLastIndex((line) => line.trim() === adjustment.to);
  const blanks = Number(lines[index - 1]?.trim() === '');
  const text = index < 0 ? own : lines.toSpliced(index - blanks, 1 + blanks).join('');
  return fileChange(layout, path, was === undefined && text === shipped ? undefined : text);
}

function keysOf({ pattern, set }: Adjustment): string[] {
  const { isRoute, name } = subjectOf(pattern);
  return [isRoute ? 'routes' : 'modes', name, set];
}

function configWith(layout: Layout, keys: readonly string[], value: string | undefined): FileChange {
  const text = spliceYaml(textOf(layout.config) ?? '', keys, value);
  valueOrThrow(parseConfig(text, CONFIG));
  return fileChange(layout, CONFIG, text);
}

function modeFile(layout: Layout, { pattern }: Adjustment): { path: string; own?: string; shipped?: string } {
  const { name: slug } = subjectOf(pattern);
  const name =
    namesIn(layout.modes).find((file) => /\.md$/i.test(file) && slugOf(file.slice(0, -3)) === slug) ?? `${slug}.md`;
  return {
    path: `.state/modes/${name}`,
    own: textOf(join(layout.modes, name)),
    shipped: textOf(packageFile('modes', `${slug}.md`)),
  };
}

/** A proposal carries UTF-8, so a file in any other encoding would be spoilt. */
function textOf(path: string): string | undefined {
  const text = readIfPresent(path)?.toString();
  if (text !== undefined && /[\0\uFFFD]/.test(text)) throw new Error(`${path} is not in UTF-8.`);
  return text;
}
