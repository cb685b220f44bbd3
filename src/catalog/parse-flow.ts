import type { Parsed } from '../base/problem.ts';
import { formOf } from '../formats/schema/form.ts';
import type { FlowDefinition } from '../generated/formats.ts';
import { schema } from '../generated/schema-flow.ts';
import { validate } from '../generated/validate-flow.js';
import { type Located, parseYaml } from './catalog-file.ts';

const FORMAT = { form: formOf(schema), validate };

export function parseFlow(text: string, file: string): Parsed<Located<FlowDefinition>> {
  return parseYaml<FlowDefinition>(FORMAT, text, file);
}
