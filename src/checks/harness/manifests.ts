import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml, stringify as printToml } from 'smol-toml';

/** Returns the new text with the old scripts and tool settings, or the new text itself if they are the same. */
type Restore = (before: string, after: string) => string;
type Table = Record<string, unknown>;

const PACKAGE_KEYS =
  'scripts config wireit jest mocha ava tap vitest nyc c8 tsd babel eslintConfig eslintIgnore prettier xo standard stylelint knip';
/** These tables of `pyproject.toml` say how the project is built and what it depends on. */
const PACKAGING_TOOLS = /^(poetry|uv|pdm|hatch|flit|maturin|setuptools.*|scikit-build)$/;
const PYPROJECT_KEYS = 'tool.hatch.envs tool.pdm.scripts';
const CARGO_KEYS =
  'test bench lints profile features.default package.autotests lib.test lib.doctest lib.harness workspace.lints workspace.default-members';
const POM_SETTINGS = ['profiles', 'build', 'reporting'].map((tag) => new RegExp(`<${tag}>[\\s\\S]*?</${tag}>`, 'g'));
const POM_PROPERTY = /<(?![\w.-]*version>)([\w.-]*(?:skip|test|fail|groups|argLine|surefire)[\w.-]*)>[^<]*<\/\1>/gi;
const GRADLE_DEPENDENCIES = /^dependencies\s*\{[\s\S]*?^\}/gm;

const MANIFESTS: Record<string, Restore> = {
  'package.json': (before, after) => restoreJson(before, after, PACKAGE_KEYS.split(' ')),
  'composer.json': (before, after) => restoreJson(before, after, ['scripts']),
  'pyproject.toml': (before, after) =>
    restoreToml(before, after, (...sides) => {
      const tools = sides.flatMap(({ tool }) => Object.keys(tool ?? {})).filter((name) => !PACKAGING_TOOLS.test(name));
      return [...tools.map((name) => ['tool', name]), ...keyPaths(PYPROJECT_KEYS)];
    }),
  'Cargo.toml': (before, after) => restoreToml(before, after, () => keyPaths(CARGO_KEYS)),
  'setup.cfg': restoreSetupCfg,
  'pom.xml': restorePom,
  'build.gradle': restoreGradle,
  'build.gradle.kts': restoreGradle,
};

export function isManifest(path: string): boolean {
  return Object.hasOwn(MANIFESTS, posix.basename(path));
}

/**
 * Puts a manifest's scripts and tool settings back, and leaves its dependencies as the change has them. A manifest
 * that cannot be parsed goes back whole.
 */
export function withOldSettings(path: string, before: string, after: string): string {
  try {
    return MANIFESTS[posix.basename(path)]?.(before, after) ?? before;
  } catch {
    return before;
  }
}

function restoreJson(before: string, after: string, keys: readonly string[]): string {
  const [old, current] = [before, after].map((text): Table => JSON.parse(text.trim() || '{}'));
  const indent = /^[ \t]+/m.exec(after)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return keys
    .filter((key) => !isDeepStrictEqual(old?.[key], current?.[key]))
    .reduce((text, key) => applyEdits(text, modify(text, [key], old?.[key], { formattingOptions })), after);
}

function restoreToml(before: string, after: string, keysOf: (old: Table, current: Table) => string[][]): string {
  const [old, current] = [parseToml(before), parseToml(after)];
  const changed = keysOf(old, current).filter((keys) => !isDeepStrictEqual(valueAt(old, keys), valueAt(current, keys)));
  for (const keys of changed) {
    let table: Table = current;
    for (const key of keys.slice(0, -1)) {
      table[key] ??= {};
      table = table[key] as Table;
    }
    // The printer leaves out a key whose value is undefined.
    table[keys.at(-1) ?? ''] = valueAt(old, keys);
  }
  return changed.length === 0 ? after : printToml(current);
}

function restoreSetupCfg(before: string, after: string): string {
  const isPackaging = (section: string): boolean => /^\[(metadata|options)\b/.test(section);
  const sections = (text: string): string[] => text.split(/^(?=\[)/m).map((section) => section.trim());
  const settings = (text: string): string[] => sections(text).filter((section) => section && !isPackaging(section));
  if (isDeepStrictEqual(settings(before), settings(after))) return after;
  return `${[...sections(after).filter(isPackaging), ...settings(before)].join('\n\n')}\n`;
}

function restorePom(before: string, after: string): string {
  const [old, current] = [splitPom(before), splitPom(after)];
  if (isDeepStrictEqual([old.blocks, old.properties], [current.blocks, current.properties])) return after;
  const hasProperties = current.rest.includes('</properties>');
  const properties = old.properties.join('\n');
  const missing = hasProperties || properties === '' ? [] : [`<properties>${properties}</properties>`];
  return current.rest
    .replace('</properties>', (end) => properties + end)
    .replace(/<\/project>\s*$/, (end) => [...missing, ...old.blocks, end].join('\n'));
}

/** Profiles go first, because they hold `build` blocks and properties of their own. */
function splitPom(text: string): { blocks: string[]; properties: string[]; rest: string } {
  let rest = text.replace(/<!--[\s\S]*?-->/g, '');
  const take = (pattern: RegExp): string[] => {
    const found = rest.match(pattern) ?? [];
    rest = rest.replace(pattern, '');
    return found;
  };
  const blocks = POM_SETTINGS.flatMap(take);
  return { blocks, properties: take(POM_PROPERTY), rest };
}

/** A Gradle file is a program, so all of it is harness except its `dependencies` blocks. */
function restoreGradle(before: string, after: string): string {
  const [old = '', current = ''] = [before, after].map((text) => text.replace(GRADLE_DEPENDENCIES, '').trim());
  return old === current ? after : `${[old, ...(after.match(GRADLE_DEPENDENCIES) ?? [])].join('\n\n')}\n`;
}

function keyPaths(dotted: string): string[][] {
  return dotted.split(' ').map((key) => key.split('.'));
}

function valueAt(table: Table, keys: readonly string[]): unknown {
  return keys.reduce<unknown>((value, key) => (value as Table | undefined)?.[key], table);
}
