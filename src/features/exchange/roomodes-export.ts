import { editRegex } from '../../base/globs.ts';
import { TaskbusError } from '../../base/problem.ts';
import { encode } from '../../formats/encoding.ts';
import { type Fields, isFields, own, sameValue, without } from '../../formats/values.ts';
import { type Changes, changesFor, fingerprinted, type Owner, ownerOf } from './fingerprint.ts';
import type { IdeMode } from './ide-modes.ts';
import { changeJsonKey } from './json-merge.ts';
import { MODES_KEY, readRoomodes } from './roomodes-file.ts';
import { YamlModes } from './roomodes-yaml.ts';

/** Merges the modes into a .roomodes file, in the form that it has. */
export function exportRoomodes(
  modes: readonly IdeMode[],
  bytes: Buffer,
  file: string,
): { changes: Changes; bytes: Buffer } {
  const read = readRoomodes(bytes, file);
  const [notUtf8] = read.warnings;
  if (notUtf8) throw new TaskbusError([{ ...notUtf8, severity: 'error', message: 'The file is not UTF-8.' }]);
  const yaml = read.isJson ? undefined : new YamlModes(read.text, file);
  const entries = read.entries ?? [];
  const slugs = entries.map((entry) => String(own(entry, 'slug')));
  const wanted = new Map(modes.map((mode) => [mode.slug, rooModeOf(mode)]));
  const present = entries.map((entry, index) => {
    const owner = ownerOfRooMode(entry);
    const equals = (other: Fields): boolean =>
      owner === 'ours' && own(entry, 'customInstructions') === other.customInstructions;
    return [
      slugs[index] ?? '',
      { owner: owner === 'ours' && yaml?.hasCommentIn(index) ? 'edited' : owner, equals },
    ] as const;
  });
  const changes = changesFor(wanted, new Map(present));

  const touched = [...changes.written, ...changes.removed];
  if (touched.length === 0) return { changes, bytes };
  const changed = new Map(
    touched.filter((slug) => slugs.includes(slug)).map((slug) => [slugs.lastIndexOf(slug), wanted.get(slug)]),
  );
  const added = [...wanted]
    .filter(([slug]) => changes.written.includes(slug) && !slugs.includes(slug))
    .map(([, mode]) => mode);
  if (yaml) return { changes, bytes: encode({ ...read, text: yaml.rewritten(changed, added) }) };

  // Each kind of change is spliced in separately, so that the splice can tell which entries are the same.
  const replaced = entries.map((entry, index) => changed.get(index) ?? entry);
  const kept = replaced.filter((_, index) => !changed.has(index) || changed.get(index));
  const lists = [replaced, kept, [...kept, ...added]].filter((list) => !sameValue(list, []));
  return {
    changes,
    bytes: lists.reduce<Buffer>((json, list) => changeJsonKey(json, file, MODES_KEY, () => list), bytes),
  };
}

export function ownerOfRooMode(entry: unknown): Owner {
  if (!isFields(entry) || typeof entry.customInstructions !== 'string') return 'theirs';
  // The IDE adds `source` when it saves the file.
  return ownerOf(entry.customInstructions, without(entry, ['customInstructions', 'source']));
}

function rooModeOf({ slug, name, description, role, protocol, edit, shell }: IdeMode): Fields {
  const limited = ['edit', { fileRegex: editRegex(edit), description: edit.join(', ') }];
  const groups = [
    'read',
    ...(edit.length === 0 ? [] : [edit.join() === '**' ? 'edit' : limited]),
    ...(shell ? ['command'] : []),
    'mcp',
  ];
  const about = asZooReads(description);
  const rest = {
    slug,
    name: asZooReads(name),
    description: about,
    whenToUse: about,
    roleDefinition: asZooReads(role),
    groups,
  };
  return { ...rest, customInstructions: fingerprinted(asZooReads(protocol), rest) };
}

/** Zoo makes these characters plain before it parses, which would end a quoted text early, or look like an edit. */
function asZooReads(text: string): string {
  return text
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201c\u201d]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/\u00a0/g, ' ');
}
