import { existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stringify } from 'yaml';
import { LIMITS } from '../../base/limits.ts';
import { didYouMean, refusal, valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { looseText } from '../../formats/encoding.ts';
import { namesIn, readIfPresent, writeDurably } from '../../platform/files.ts';
import type { Layout } from '../../store/layout.ts';
import { type Changes, changesFor, fingerprinted, ownerOf, plainLines } from './fingerprint.ts';
import { type IdeMode, ideModeOf } from './ide-modes.ts';
import { type AgentFolder, IDE_TOOLS, ROOMODES } from './ide-tools.ts';
import { withMcpEntry } from './json-merge.ts';
import { exportRoomodes } from './roomodes-export.ts';

export interface Exported extends Changes {
  tool: string;
  /** The file or folder that holds the modes. */
  location: string;
  /** The MCP files that gained the server. */
  mcp_added: string[];
  /** How to begin, in that tool. */
  start: string;
  notes: string[];
}

/** The new content of each file that changes, by its path in the project. Undefined removes it. */
type Writes = Map<string, Buffer | string | undefined>;

const PORTABLE_SLUG = /^[a-z\d-]+$/;

const ROOM_FOR_THE_MARK = 200;

/** Writes the modes and the MCP entry for an IDE. Every file is read first, so that a refusal changes none. */
export function exportModes(layout: Layout, named: string): Exported {
  const name = named.toLowerCase().replace(/^roo$/, 'zoo');
  const tool = Object.hasOwn(IDE_TOOLS, name) ? IDE_TOOLS[name] : undefined;
  if (!tool) {
    const names = Object.keys(IDE_TOOLS);
    throw refusal(
      `taskbus cannot export to "${named}".`,
      didYouMean(name, names) ?? `Choose one of: ${names.join(', ')}.`,
    );
  }
  const all = [...valueOrThrow(loadCatalog(layout)).modes.values()];
  const modes = all.filter(({ slug }) => PORTABLE_SLUG.test(slug)).map((mode) => ideModeOf(mode, tool.handOver));
  const notes = all
    .filter(({ slug }) => !PORTABLE_SLUG.test(slug))
    .map(
      ({ slug }) =>
        `${slug} is left out: a name there may hold only a-z, digits and hyphens. Rename its file in .state/modes/.`,
    );
  const writes: Writes = new Map();
  const changes = tool.agents
    ? planAgentFiles(layout, modes, tool.agents, writes)
    : planRoomodes(layout, modes, writes);

  const isLocal = existsSync(join(layout.root, 'node_modules', '.bin', 'taskbus'));
  const command = [...(isLocal ? ['npx', '--no-install'] : []), 'taskbus', 'mcp'];
  const added = tool.mcp.flatMap(({ files, key, entry }) => {
    const file = files.findLast((candidate) => existsSync(join(layout.root, candidate))) ?? files[0];
    const old = read(layout, file);
    const merged = withMcpEntry(old, file, key, entry(command));
    if (old?.equals(merged)) return [];
    writes.set(file, merged);
    return [file];
  });
  if (added.length > 0 && !isLocal && !isOnPath()) {
    notes.push(`taskbus is not on your PATH. Install it globally, or give its full path in ${added.join(' and ')}.`);
  }

  for (const [file, content] of writes) {
    if (content === undefined) rmSync(join(layout.root, file), { force: true });
    else writeDurably(join(layout.root, file), content);
  }
  return {
    tool: name,
    location: tool.agents?.folder ?? ROOMODES,
    ...changes,
    mcp_added: added,
    start: tool.start,
    notes,
  };
}

function planRoomodes(layout: Layout, modes: readonly IdeMode[], writes: Writes): Changes {
  const old = read(layout, ROOMODES) ?? Buffer.alloc(0);
  const { changes, bytes } = exportRoomodes(modes, old, ROOMODES);
  if (!bytes.equals(old)) writes.set(ROOMODES, bytes);
  return changes;
}

function planAgentFiles(layout: Layout, modes: readonly IdeMode[], agents: AgentFolder, writes: Writes): Changes {
  const { folder, suffix } = agents;
  const present = new Map<string, string>();
  for (const name of namesIn(join(layout.root, folder)).filter((one) => one.endsWith(suffix))) {
    const bytes = read(layout, `${folder}/${name}`);
    const text = bytes ? looseText(bytes) : '';
    const stem = name.slice(0, -suffix.length);
    // A renamed copy of an exported file is the user's. And on macOS and Windows, another case is the same file.
    const declared = /^name:\s*["']?([\w-]+)["']?\s*$/m.exec(text.split(/^---\s*$/m)[1] ?? '')?.[1];
    const isAsNamed = stem === stem.toLowerCase() && (declared ?? stem) === stem;
    if (!present.has(stem.toLowerCase())) present.set(stem.toLowerCase(), isAsNamed ? text : '');
    // These tools know an agent by its `name`, so a second file would take its place.
    if (declared !== undefined && !isAsNamed) present.set(declared, '');
  }
  const { changes, texts } = exportAgentFiles(modes, agents, present);
  for (const [slug, text] of texts) writes.set(`${folder}/${slug}${suffix}`, text);
  return changes;
}

function read(layout: Layout, file: string): Buffer | undefined {
  return readIfPresent(join(layout.root, file), LIMITS.fileBytes);
}

function isOnPath(): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, 'taskbus')));
}

/** The new content of each file that changes, by slug; undefined removes it. `present` has the texts that are there. */
function exportAgentFiles(
  modes: readonly IdeMode[],
  agents: AgentFolder,
  present: ReadonlyMap<string, string>,
): { changes: Changes; texts: Map<string, string | undefined> } {
  const wanted = new Map(modes.map((mode) => [mode.slug, agentText(mode, agents)]));
  const judged = [...present].map(
    ([slug, text]) =>
      [slug, { owner: ownerOf(text), equals: (other: string) => plainLines(other) === plainLines(text) }] as const,
  );
  const changes = changesFor(wanted, new Map(judged));
  return { changes, texts: new Map([...changes.written, ...changes.removed].map((slug) => [slug, wanted.get(slug)])) };
}

function agentText(mode: IdeMode, { frontMatter, mostCharacters = Number.POSITIVE_INFINITY }: AgentFolder): string {
  const fits = mode.role.length + mode.protocol.length + ROOM_FOR_THE_MARK <= mostCharacters;
  const role = fits ? mode.role : `You are ${mode.name}. Each brief describes that role in full.`;
  const front = stringify(frontMatter(mode), { lineWidth: 0 });
  return `${fingerprinted(`---\n${front}---\n${role}\n\n## Working with taskbus\n\n${mode.protocol}`)}\n`;
}
