import type { Parsed } from '../base/problem.ts';
import type { Result } from '../generated/formats.ts';
import { schema } from '../generated/schema-result.ts';
import { validate } from '../generated/validate-result.js';
import { readJsonDocument } from './json/source.ts';
import { fold, formOf, type Reshape } from './schema/form.ts';
import { type Fields, isFields, own, sameValue } from './values.ts';

const NOTHING = /^(?:none|nothing|n\/a|no|null|false|-)?\.?$/i;
const KIND_AND_DETAIL = /^(lint|tests|import|design|spec|coverage|environment|decision|unsafe)\s*(?::\s*(.*))?$/is;

const text: Reshape = { before: asText };
const note: Reshape = { before: (value) => (saysNothing(value) ? undefined : asText(value)) };
const figure: Reshape = {
  before: (value) => (typeof value === 'string' ? value.replace(/^(?:\$|n\/a$|unknown$)/i, '') : value),
};
const criteria: Reshape = { before: (value) => (Array.isArray(value) ? value.map(asText) : asText(value)) };

// Refusing a result costs a paid attempt, so any form with one clear meaning is accepted.
const FORM = formOf(schema, {
  'Result.summary': text,
  'Result.logs': text,
  'Result.error_message': note,
  'Result.assumptions[]': note,
  'Result.remaining[]': note,
  'Result.questions[]': note,
  'Result.output_references': {
    before: (value) => (isFields(value) && !pathIn(value) ? Object.values(value).flat() : value),
  },
  'Result.output_references[]': { before: (value) => pathIn(value) ?? value },
  'Result.planned_subtasks': { before: (value) => (saysNothing(value) ? undefined : value) },
  'ReportedUsage.cost_usd': figure,
  'ReportedUsage.input_tokens': figure,
  'ReportedUsage.output_tokens': figure,
  'PlannedSubtask.estimated_minutes': figure,
  'Finding.detail': text,
  'BlockedOn.detail': text,
  'PlannedSubtask.acceptance_criteria': criteria,
  'Delegation.acceptance_criteria': criteria,
  Finding: { before: asFinding, after: (finding) => filled(finding, { severity: 'major', detail: asText(finding) }) },
  BlockedOn: { before: asBlock, after: withKind },
  PlannedSubtask: {
    before: (value) => (typeof value === 'string' ? { description: value } : value),
    after: (subtask) => filled(subtask, { description: own(own(subtask, 'delegation_details'), 'description') }),
  },
});

/** `options.taskId` is filled in when the file has none, as for consultations. */
export function parseResult(bytes: Buffer, file: string, options: { taskId?: string } = {}): Parsed<Result> {
  const complete = (value: unknown) => filled(value, { taskId: options.taskId });
  const read = readJsonDocument<Result>({ form: FORM, validate }, bytes, file, complete);
  return read.ok ? { ...read, value: read.value.content } : read;
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join('\n');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function saysNothing(value: unknown): boolean {
  return typeof value === 'object' ? sameValue(value, {}) || sameValue(value, []) : NOTHING.test(String(value).trim());
}

function pathIn(value: unknown): unknown {
  if (!isFields(value)) return undefined;
  return Object.entries(value).find(([key]) => ['path', 'file', 'filepath', 'filename'].includes(fold(key)))?.[1];
}

function asFinding(value: unknown): unknown {
  if (saysNothing(value)) return undefined;
  return isFields(value) ? value : { detail: value };
}

function asBlock(value: unknown): unknown {
  if (saysNothing(value)) return undefined;
  if (isFields(value)) return Object.values(value).every((part) => part === null || part === '') ? undefined : value;
  const [, kind, detail] = KIND_AND_DETAIL.exec(asText(value).trim()) ?? [];
  return kind === undefined ? { detail: value } : { kind, detail: detail ?? null };
}

/** A blocker with no kind becomes a decision for the user. */
function withKind(block: unknown): unknown {
  const { kind = 'decision' } = block as Fields;
  return { ...(block as Fields), kind: typeof kind === 'string' ? kind.trim().toLowerCase() : kind };
}

function filled(value: unknown, defaults: Fields): unknown {
  if (!isFields(value)) return value;
  const missing = Object.entries(defaults).filter(([key, given]) => value[key] === undefined && given !== undefined);
  return missing.length === 0 ? value : { ...Object.fromEntries(missing), ...value };
}
