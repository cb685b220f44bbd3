import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { REGEX_MARK, regexProblem } from '../../base/globs.ts';
import { LIMITS } from '../../base/limits.ts';
import {
  didYouMean,
  formatProblem,
  type Problem,
  problemsOf,
  refusal,
  TaskbusError,
  type ValuePath,
  valueOrThrow,
} from '../../base/problem.ts';
import { headline } from '../../base/text.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import type { WrittenMode } from '../../catalog/parse-mode.ts';
import { findMode } from '../../core/catalog/catalog.ts';
import { appendTasks } from '../../core/plan/commands.ts';
import { taskAdded } from '../../core/report/run-event.ts';
import { decode } from '../../formats/encoding.ts';
import { located, type ReaderProblem } from '../../formats/places.ts';
import { isFields, own } from '../../formats/values.ts';
import { namesIn, readIfPresent, writeDurably } from '../../platform/files.ts';
import { refuseAgent } from '../../store/agent-guard.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { readArchive } from '../../store/plan-file.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { type Owner, plainLines } from './fingerprint.ts';
import { ownerOfRooMode } from './roomodes-export.ts';
import { isRoomodes, MODES_KEY, readRoomodes } from './roomodes-file.ts';
import { readTaskMaster } from './task-master.ts';

interface Imported {
  added: string[];
  /** How many an earlier import had added. */
  skipped: number;
  notes: string[];
}

interface ImportedModes {
  /** The slugs that are new in .state/modes/. */
  modes: string[];
  /** How many were left out: taskbus has them already, or a note says why. */
  skipped: number;
  notes: string[];
}

interface RooMode {
  slug: string;
  owner: Owner;
  mode: WrittenMode;
}

const GROUPS = ['read', 'edit', 'command', 'mcp', 'modes', 'browser'];
const TEXTS = ['slug', 'name', 'roleDefinition', 'customInstructions', 'description', 'whenToUse'];
const KEYS = [...TEXTS, 'groups', 'source', 'rulesFiles', 'allowedMcpServers', 'iconName'];
const LIMIT_FORM = 'Write it as ["edit", { "fileRegex": "…" }].';
const MOST_DESCRIPTION = 600;

/** Adds the tasks of a Task Master file to the plan. */
async function importPlan(layout: Layout, file: string, bytes: Buffer, tag?: string): Promise<Imported> {
  const { value, notes } = await editPlan(layout, (view) => {
    const existing = [...view.overview.tasks, ...readArchive(layout)];
    const read = readTaskMaster(bytes, file, { tag, existing, takenIds: existing.map(({ taskId }) => taskId) });
    const { tasks, skipped } = valueOrThrow(read);
    const warnings = read.ok ? read.warnings.map(formatProblem) : [];
    return {
      overview: tasks.length > 0 ? appendTasks(view, tasks).overview : undefined,
      value: { tasks, skipped, warnings },
    };
  });
  const { tasks, skipped, warnings } = value;
  if (tasks.length > 0) {
    journalCommand(
      layout,
      tasks.map((task) => taskAdded(task, 'person')),
    );
  }
  return { added: tasks.map(({ taskId }) => taskId), skipped, notes: [...warnings, ...notes] };
}

/** Imports a Task Master plan or a .roomodes file, whichever this is. */
export async function importFile(
  layout: Layout,
  file: string,
  { tag }: { tag?: string } = {},
): Promise<Imported | ImportedModes> {
  refuseAgent(layout);
  const bytes = readIfPresent(file, LIMITS.overviewBytes);
  if (!bytes)
    throw refusal(
      `There is no file ${file}.`,
      'Name a .roomodes file, or a Task Master plan such as .taskmaster/tasks/tasks.json.',
    );
  if (!isRoomodes(bytes, file)) return importPlan(layout, file, bytes, tag);
  if (tag !== undefined) throw refusal(`${file} holds modes, and has no tags.`, 'Leave --tag out.');
  return importModes(layout, file, bytes);
}

/** Writes the modes of a .roomodes file to .state/modes/, replacing no file there. */
function importModes(layout: Layout, file: string, bytes: Buffer): ImportedModes {
  const catalog = valueOrThrow(loadCatalog(layout));
  const { modes, warnings } = rooModesIn(bytes, file);
  const notes = warnings.map(formatProblem);
  const texts = new Map<string, string>();
  const shadowed: string[] = [];
  for (const { slug, owner, mode } of modes) {
    const known = catalog.modes.get(slug);
    if (owner === 'ours') continue;
    const prompt = [mode.prompt, ...rulesOf(join(dirname(file), '.roo', `rules-${slug}`), notes)].join('\n\n');
    const text = modeText({ ...mode, prompt });
    if (owner === 'edited') {
      notes.push(`${slug} came from \`taskbus export\`, and is left out. Make your edits in .state/modes/${slug}.md.`);
    } else if (known?.source === 'project') {
      if (known.prompt === prompt && known.edit.join() === mode.edit?.join() && known.shell === mode.shell) continue;
      notes.push(`.state/modes/${slug}.md differs, and is kept. To import ${slug} again, delete that file.`);
    } else if (known?.internal) {
      notes.push(`${slug} is left out: taskbus's own flows rely on the mode of that name. Give yours another slug.`);
    } else if (known) {
      texts.set(slug, modeText({ ...mode, tier: known.tier, queue: known.queue, prompt }));
      notes.push(`${slug} now replaces the shipped mode of that name. To undo that, delete .state/modes/${slug}.md.`);
    } else {
      texts.set(slug, text);
      const meant = findMode(catalog, slug);
      if (meant) shadowed.push(`${slug} (was ${meant.slug})`);
    }
  }
  if (shadowed.length > 0) notes.push(`These names now mean your modes: ${shadowed.join(', ')}.`);
  for (const [slug, text] of texts) writeDurably(join(layout.modes, `${slug}.md`), text);
  return { modes: [...texts.keys()], skipped: modes.length - texts.size, notes };
}

function modeText({ prompt, ...front }: WrittenMode): string {
  return `---\n${stringify(front, { lineWidth: 0 })}---\n${prompt}\n`;
}

/** The IDE adds the files of a mode's rules folder to its prompt, in the order of their names. */
function rulesOf(folder: string, notes: string[]): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = name.startsWith('.') ? undefined : statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return rulesOf(path, notes);
    const bytes = stats?.isFile() ? readIfPresent(path, LIMITS.fileBytes) : undefined;
    const decoded = bytes && decode(bytes, path, LIMITS.fileBytes);
    if (decoded) notes.push(...problemsOf(decoded).map(formatProblem));
    return (decoded?.ok && plainLines(decoded.value.text)) || [];
  });
}

/** Returns the modes of a .roomodes file. Any problem throws a TaskbusError, since a misread limit would not protect. */
export function rooModesIn(bytes: Buffer, file: string): { modes: RooMode[]; warnings: Problem[] } {
  const { entries = [], locate, warnings } = readRoomodes(bytes, file);
  const faults: ReaderProblem[] = [];
  if (entries.length === 0) faults.push({ path: [], message: `The file has no modes under ${MODES_KEY}.` });
  const modes = entries.map((entry, index) => rooModeAt(entry, [MODES_KEY, index], faults));
  for (const [index, { slug }] of modes.entries()) {
    if (slug === '' || modes.findIndex((other) => other.slug === slug) === index) continue;
    faults.push({
      path: [MODES_KEY, index, 'slug'],
      message: `The slug ${slug} is used twice.`,
      remedy: 'Rename one of them.',
    });
  }
  const errors = faults.filter(({ severity }) => severity !== 'warning');
  if (errors.length > 0) throw new TaskbusError(located(errors, locate));
  return { modes, warnings: [...warnings, ...located(faults, locate)] };
}

function rooModeAt(entry: unknown, path: ValuePath, faults: ReaderProblem[]): RooMode {
  const text = (key: string): string => {
    const value = own(entry, key) ?? '';
    if (typeof value !== 'object') return plainLines(String(value));
    faults.push({ path: [...path, key], message: `${key} is not text.`, remedy: 'Put it in quotes.' });
    return '?';
  };
  const [slug = '', name, role = '', instructions, description, whenToUse] = TEXTS.map(text);
  const groups = own(entry, 'groups');
  const lacking = [!slug && 'slug', !role && 'roleDefinition', !Array.isArray(groups) && 'list of groups'].filter(
    Boolean,
  );
  if (lacking.length > 0) {
    const remedy = 'Each mode needs slug, roleDefinition and groups, such as [read, edit].';
    faults.push({ path, message: `This mode has no ${lacking.join(' and no ')}.`, remedy });
  }
  if (!/^[a-z\d-]{0,100}$/i.test(slug) || /^readme$/i.test(slug)) {
    faults.push({
      path: [...path, 'slug'],
      message: `"${slug}" cannot be a slug.`,
      remedy: 'Use letters, digits and hyphens.',
    });
  }
  for (const key of Object.keys(isFields(entry) ? entry : {}).filter((written) => !KEYS.includes(written))) {
    const message = `"${key}" is not a key of a mode, and is left out.`;
    faults.push({ path: [...path, key], atKey: true, severity: 'warning', message, remedy: didYouMean(key, KEYS) });
  }
  const granted = (Array.isArray(groups) ? groups : []).map((group, index) =>
    groupAt(group, [...path, 'groups', index], faults),
  );
  const rules = [own(entry, 'rulesFiles')].flat().map((rule) => plainLines(String(own(rule, 'content') ?? '')));
  const mode = {
    name: name || slug,
    // The planner picks a mode by its description alone, and reads them all.
    description: headline((whenToUse || description || role).replace(/\s+/g, ' '), MOST_DESCRIPTION),
    edit: granted
      .flatMap((group) => (group.name === 'edit' ? [group.limit ? REGEX_MARK + group.limit : '**'] : []))
      .slice(0, 1),
    shell: granted.some((group) => group.name === 'command'),
    prompt: [role, instructions, ...rules].filter(Boolean).join('\n\n'),
  };
  return { slug: slug.toLowerCase(), owner: ownerOfRooMode(entry), mode };
}

function groupAt(group: unknown, path: ValuePath, faults: ReaderProblem[]): { name: string; limit?: string } {
  const [name, options = {}, ...more] = Array.isArray(group) ? group : [group];
  const limit = own(options, 'fileRegex');
  const isPlain =
    isFields(options) && Object.keys(options).every((key) => key === 'fileRegex' || key === 'description');
  if (typeof name !== 'string' || !isPlain || more.length > 0 || (limit !== undefined && typeof limit !== 'string')) {
    faults.push({ path, message: 'This is neither a group nor a group with a fileRegex.', remedy: LIMIT_FORM });
    return { name: '' };
  }
  if (!GROUPS.includes(name)) {
    const remedy = didYouMean(name, GROUPS) ?? `The groups are: ${GROUPS.join(', ')}.`;
    faults.push({ path, message: `There is no group "${name}".`, remedy });
  }
  const message = regexProblem(limit ?? '');
  if (message) faults.push({ path: [...path, 1, 'fileRegex'], message, remedy: 'Write it as JavaScript does.' });
  return { name, limit };
}
