import { stringify } from 'yaml';
import { type Changes, changesFor, fingerprinted, ownerOf, plainLines } from './fingerprint.ts';
import type { IdeMode } from './ide-modes.ts';
import type { AgentFolder } from './ide-tools.ts';

const ROOM_FOR_THE_MARK = 200;

/** The new content of each file that changes, by slug; undefined removes it. `present` has the texts that are there. */
export function exportAgentFiles(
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
