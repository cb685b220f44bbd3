import type { Fields } from '../formats/values.ts';
import type { Layout } from '../store/layout.ts';
import type { ClientClaims } from './client-claims.ts';

export interface ToolCall {
  layout: Layout;
  claims: ClientClaims;
  /** Aborts when the server closes. A client that only cancels a call stops nothing. */
  signal: AbortSignal;
  /** Drops the uncollected answer of a call with this key. */
  forget(key: string): void;
}

export interface Tool<Input = never> {
  name: string;
  description: string;
  /** JSON Schemas, by name. */
  properties: Record<string, Fields>;
  required?: string[];
  /** Otherwise an unknown key is refused: a misspelt `taskId` would claim some other task. */
  takesOtherKeys?: boolean;
  /** Tells a client whether to ask the user first. A tool with no `effect` only adds to the project. */
  effect?: 'reads' | 'decides';
  /** Calls with one key are the same call. The default is the name and the whole input. */
  keyOf?(input: Input, layout: Layout): string;
  /** The answer is sent as JSON, except for a `brief` or `feedback`, which follows it as plain text. */
  run(input: Input, call: ToolCall): object | Promise<object>;
}

export function tool<Input>(definition: Tool<Input>): Tool {
  return definition;
}

export function text(description: string): Fields {
  return { type: 'string', minLength: 1, description };
}
