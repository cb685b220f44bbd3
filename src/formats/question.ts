import { type Parsed, valueOrThrow } from '../base/problem.ts';
import type { Question } from '../generated/formats.ts';
import { schema } from '../generated/schema-question.ts';
import { validate } from '../generated/validate-question.js';
import { encode } from './encoding.ts';
import { applyEdits } from './json/edits.ts';
import { styleOf } from './json/print.ts';
import { containerAt } from './json/scan.ts';
import { readJsonDocument } from './json/source.ts';
import { spliceFields } from './json/splice.ts';
import { formOf } from './schema/form.ts';

const FORM = formOf(schema, {
  QuestionOption: { before: (option) => (typeof option === 'string' ? { label: option } : option) },
});

export function parseQuestion(bytes: Buffer, file: string): Parsed<Question> {
  const read = readJsonDocument<Question>({ form: FORM, validate }, bytes, file);
  return read.ok ? { ...read, value: read.value.content } : read;
}

/** Sets the fields, and removes those that are undefined. Throws a TaskbusError if the bytes are no question. */
export function spliceQuestion(bytes: Buffer, fields: Partial<Question>): Buffer {
  const { source, content } = valueOrThrow(readJsonDocument<Question>({ form: FORM, validate }, bytes, 'the question'));
  const root = containerAt(source.text, source.root);
  const edits = spliceFields(styleOf(source), root, FORM, { ...content }, { ...content, ...fields });
  return edits.length === 0 ? bytes : encode({ ...source, text: applyEdits(source.text, edits) });
}
