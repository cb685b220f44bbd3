import { own } from '../values.ts';
import { FALLBACK_KEYS, SYNONYMS, WORDS } from './vocabulary.ts';

/** Describes one position in a format: its schema, and the other ways in which people write it. */
export interface Form {
  /** The schema's title, or `Title.key`; the items of a list add `[]`, and the values of a table `.*`. */
  name: string;
  types: string[];
  /** Maps a `typeof` result to whether such values are accepted unchanged. */
  takes: Record<string, boolean>;
  /** An empty text here means that the key is absent. */
  needsText: boolean;
  choices?: string[];
  /** From a folded word to one of the choices. */
  words(): Map<string, string>;
  properties(): Map<string, Form>;
  /** From a folded spelling or synonym to a key of `properties`. */
  spellings(): Map<string, string>;
  fallbackKeys: { folded: string; home: Home }[];
  /** Unknown keys are mistakes here. */
  closed: boolean;
  /** The items of a list, or the values of a table whose keys are free. */
  each?: Form;
  reshape?: Reshape;
}

/** Where a written key's value belongs: under a key, or under a key of that key. */
export type Home = readonly [key: string, inner?: string];

/** Converts a written value before or after the general rules apply. Undefined makes the key absent. */
export interface Reshape {
  before?(value: unknown): unknown;
  after?(value: unknown): unknown;
}

interface Schema {
  title?: string;
  type?: string | string[];
  enum?: string[];
  minLength?: number;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
}

export function formOf(written: Schema, reshapes: Record<string, Reshape> = {}, place = ''): Form {
  // The alternatives of these schemas differ in type, so they join into one.
  const alternatives = written.anyOf ?? [written];
  const schema: Schema = Object.assign({}, ...alternatives);
  const name = schema.title ?? place;
  const types = alternatives.flatMap(({ type }) => type ?? []);
  const properties = Object.entries(schema.properties ?? {});
  const keys = properties.map(([key]) => key);
  const each = schema.items ?? (schema.additionalProperties || undefined);
  return {
    name,
    types,
    takes: {
      string: types.includes('string'),
      number: types.includes('number') || types.includes('integer'),
      boolean: types.includes('boolean'),
      object: types.includes('object'),
    },
    needsText: schema.minLength !== undefined || schema.enum !== undefined || !types.includes('string'),
    choices: schema.enum,
    words: once(() => spellingsOf(schema.enum ?? [], WORDS[name])),
    properties: once(() => new Map(properties.map(([key, inner]) => [key, formOf(inner, reshapes, `${name}.${key}`)]))),
    spellings: once(() => spellingsOf(keys, SYNONYMS[name])),
    fallbackKeys: Object.entries(FALLBACK_KEYS[name] ?? {}).flatMap(([home, names]) =>
      names.map((fallbackKey) => ({ folded: fold(fallbackKey), home: home.split('.') as [string, string?] })),
    ),
    closed: schema.additionalProperties === false,
    each: each && formOf(each, reshapes, name + (schema.items ? '[]' : '.*')),
    reshape: own(reshapes, name) as Reshape | undefined,
  };
}

export function formUnder(form: Form | undefined, step: string | number): Form | undefined {
  return form?.properties().get(String(step)) ?? form?.each;
}

/** A word without its case, spacing and full stop. A leading `_` stays: people use it to switch a key off. */
export function fold(word: string): string {
  return word
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/(?!^)[\s_-]+|\.$/g, '');
}

function spellingsOf(names: string[], others: Record<string, string[]> = {}): Map<string, string> {
  const spellings = new Map<string, string>();
  for (const name of names) for (const word of [name, ...(others[name] ?? [])]) spellings.set(fold(word), name);
  return spellings;
}

/** Every command builds the forms, and most files need few of their parts. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
