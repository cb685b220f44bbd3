import type { Base64ImageSource, Tool as Definition } from '@anthropic-ai/sdk/resources/messages';
import { Ajv, type ErrorObject, type SchemaObject } from 'ajv';
import type { Attempt, Report } from '../attempt.ts';

export interface ToolOutput {
  text: string;
  isError?: boolean;
  /** Shown to the model after the text. */
  image?: Base64ImageSource;
  /** The file that the call changed. */
  changed?: string;
  /** The result, if the call ends the attempt. */
  report?: Report;
}

export interface Tool {
  definition: Definition;
  /** An error that this throws is sent to the model as the tool's result. */
  run(input: unknown, attempt: Attempt): ToolOutput | Promise<ToolOutput>;
}

interface ToolSpec<Input> {
  name: string;
  description: string;
  properties: Record<keyof Input, SchemaObject>;
  required: (keyof Input & string)[];
  run(input: Input, attempt: Attempt): ToolOutput | Promise<ToolOutput>;
}

/** The most that one call adds to the conversation. */
export const OUTPUT_CHARACTERS = 30_000;
const MOST_ERRORS = 20;

// Compiling the meta-schema would cost more than all the tools' schemas together.
const ajv = new Ajv({ allErrors: true, meta: false, validateSchema: false });

/** A tool that runs only on input that fits its schema. */
export function defineTool<Input>({ name, description, properties, required, run }: ToolSpec<Input>): Tool {
  const schema = { type: 'object', properties, required, additionalProperties: false } as const;
  return {
    definition: { name, description, input_schema: schema },
    run(input, attempt) {
      const validate = ajv.compile(schema);
      if (!validate(input)) throw new Error(`The input is not valid. ${describeErrors(validate.errors)}`);
      return run(input as Input, attempt);
    },
  };
}

export function describeErrors(errors: ErrorObject[] | null | undefined): string {
  const messages = (errors ?? []).map(({ instancePath, message, params }) => {
    const named = params.additionalProperty ?? params.allowedValues?.join(', ');
    return `${instancePath.slice(1) || 'It'} ${message}${named ? `: ${named}` : ''}.`;
  });
  return messages.slice(0, MOST_ERRORS).join(' ');
}
