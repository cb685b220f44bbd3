import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { manifestOf } from '../built.ts';
import { Surface } from './surface.ts';

/** The keys of each file format, the names of the shipped modes and flows, and the ways into the package. */
export function formats(build) {
  const surface = new Surface();
  const schemas = Object.fromEntries(
    readdirSync(join(build, 'schemas')).map((file) => [
      file,
      JSON.parse(readFileSync(join(build, 'schemas', file), 'utf8')),
    ]),
  );
  for (const [file, schema] of Object.entries(schemas))
    addSchema(surface, `takes ${file.replace('.schema.json', '')}`, schema, schemas);
  for (const kind of ['mode', 'flow']) {
    const names = readdirSync(join(build, `${kind}s`)).map((file) => parse(file).name);
    for (const name of names) surface.add(`gives shipped ${kind} ${name}`, ['file']);
  }
  const { bin, exports } = manifestOf(build);
  for (const name of Object.keys(bin)) surface.add(`gives package bin ${name}`, ['file']);
  for (const name of Object.keys(exports)) surface.add(`gives package export ${name}`, ['file']);
  return surface;
}

/** Follows each `$ref`, so that a definition may be moved or renamed. `schemas` holds the files that one may name. */
export function addSchema(surface, top, root, schemas = {}) {
  const walk = (path, schema, file, required, above) => {
    if (schema.$ref) {
      const [name, pointer = ''] = schema.$ref.split('#');
      const other = schemas[name] ?? file;
      const keys = pointer.split('/').slice(1);
      const target = keys.reduce((inner, key) => inner[key], other);
      return walk(path, target, other, required, above);
    }
    const choices = schema.anyOf ?? schema.oneOf;
    for (const choice of choices ?? []) walk(path, choice, file, required, above);
    if (choices && !schema.type) return;
    const values = 'const' in schema ? [schema.const] : schema.enum;
    const kinds = values?.map((value) => JSON.stringify(value)) ?? [schema.type ?? 'any'].flat();
    surface.add(path, kinds, required);
    if (above.includes(schema)) return;
    const inside = (part, inner, needed = false) => walk(path + part, inner, file, needed, [...above, schema]);
    if (schema.items) inside('[]', schema.items);
    for (const [key, inner] of Object.entries(schema.properties ?? {}))
      inside(`.${key}`, inner, schema.required?.includes(key));
    const { additionalProperties: others = true } = schema;
    if (kinds.includes('object') && others) inside('.*', others === true ? {} : others);
  };
  walk(top, root, root, false, []);
}
