import { regexIn, regexProblem } from '../base/globs.ts';
import { accepted, type Parsed, refused } from '../base/problem.ts';
import { type Mode, slugOf } from '../core/catalog/catalog.ts';
import { splitFrontMatter } from '../formats/front-matter.ts';
import { conflictIn, placerOf } from '../formats/places.ts';
import { formOf } from '../formats/schema/form.ts';
import type { ModeDefinition } from '../generated/formats.ts';
import { schema } from '../generated/schema-mode.ts';
import { validate } from '../generated/validate-mode.js';
import { parseYaml } from './catalog-file.ts';

const MINUTES_A_GOAL = 5;
const MOST_MINUTES = 30;

const FORMAT = {
  form: formOf(schema, {
    'ModeDefinition.edit': { before: asGlobs },
    'ModeDefinition.aliases[]': { after: (alias) => (typeof alias === 'string' ? slugOf(alias) : alias) },
  }),
  validate,
};

/** What a mode's file says: its front matter and its prompt. */
export type WrittenMode = ModeDefinition & { prompt: string };

/** A file with no front matter is a prompt alone. */
export function parseMode(text: string, file: string): Parsed<WrittenMode> {
  const place = placerOf(file, text);
  const conflict = conflictIn(text, place);
  if (conflict) return refused(conflict);
  if (text.trim() === '')
    return refused(place(0, { message: 'The file is empty.', remedy: 'Write a prompt, or remove it.' }));
  const split = splitFrontMatter(text);
  if (split === 'unclosed') {
    const message = 'The front matter is never closed, or the file is cut off.';
    return refused(
      place(text.indexOf('---'), { message, remedy: 'End it with a line of ---, and write the prompt below.' }),
    );
  }
  const { yaml, body: prompt } = split;
  if (yaml === undefined) return accepted({ prompt });
  const read = parseYaml<ModeDefinition>(FORMAT, yaml, file);
  if (!read.ok) return read;
  for (const [index, entry] of (read.value.content.edit ?? []).entries()) {
    const message = regexProblem(regexIn(entry) ?? '');
    const remedy = "Write it as JavaScript does, in single quotes: 'regex:\\.md$'.";
    if (message) return refused(read.value.locate({ path: ['edit', index], message, remedy }));
  }
  const noPrompt = {
    severity: 'warning',
    message: 'The mode has no prompt.',
    remedy: 'Write it below this line.',
  } as const;
  const warnings = prompt === '' ? [...read.warnings, place(yaml.length, noPrompt)] : read.warnings;
  return accepted({ ...read.value.content, prompt }, warnings);
}

/** Fills in the defaults. `shipped` is the mode that a project's file replaces. */
export function modeOf(slug: string, written: WrittenMode, source: Mode['source'], shipped?: Mode): Mode {
  const mode: Mode = {
    slug,
    source,
    name: slug,
    description: '',
    tier: 'standard',
    edit: [],
    shell: false,
    queue: 'general',
    ...written,
  };
  if (shipped?.aliases && !written.aliases?.length) mode.aliases = shipped.aliases;
  if (source === 'project' && (shipped === undefined || written.goals?.length)) {
    mode.max_minutes ??= Math.min(MOST_MINUTES, MINUTES_A_GOAL * (written.goals?.length ?? 0)) || MOST_MINUTES;
  }
  return mode;
}

/** `edit: false` is not a glob for a file named "false". */
function asGlobs(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (/^(?:false|no|none)$/i.test(value)) return [];
  return /^(?:true|yes|all)$/i.test(value) ? ['**'] : value;
}
