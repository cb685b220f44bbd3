import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { buildSync } from 'esbuild';
import { compile } from 'json-schema-to-typescript';

const SUFFIX = '.schema.json';

/** Turns `schemas/` into types and standalone validators, so that no command compiles a schema. */
export async function generate(root: string): Promise<void> {
  const schemas = join(root, 'schemas');
  const output = join(root, 'src', 'generated');
  mkdirSync(output, { recursive: true });
  const names = readdirSync(schemas).map((file) => file.slice(0, -SUFFIX.length));
  const formats = names.filter((name) => name !== 'common');

  // Counting the code points of every id and status is slow, and no limit here needs it. ajv would warn of the option.
  const lengths = { unicode: false, logger: false } as const;
  const ajv = new Ajv({ code: { source: true, esm: true }, allErrors: true, allowUnionTypes: true, ...lengths });
  for (const name of names) ajv.addSchema(JSON.parse(readFileSync(join(schemas, name + SUFFIX), 'utf8')));
  for (const format of formats) {
    writeValidator(ajv, format, output);
    writeSchema(ajv, format, output);
  }

  const properties = Object.fromEntries(formats.map((format) => [format, { $ref: format + SUFFIX }]));
  const types = await compile({ type: 'object', required: formats, properties }, 'Formats', {
    cwd: schemas,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    format: false,
    bannerComment: '// Generated from schemas/ by the build.',
  });
  writeFileSync(join(output, 'formats.ts'), types);
}

function writeValidator(ajv: Ajv, format: string, output: string): void {
  const file = join(output, `validate-${format}`);
  // ajv's ES module output still calls require; bundling resolves that.
  buildSync({
    stdin: { contents: standalone(ajv, { validate: format + SUFFIX }), resolveDir: output },
    outfile: `${file}.js`,
    bundle: true,
    format: 'esm',
  });
  writeFileSync(
    `${file}.d.ts`,
    "import type { ErrorObject } from 'ajv';\n" +
      'export const validate: ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };\n',
  );
}

/** The schema as the reader walks it: references resolved, prose left out. */
function writeSchema(ajv: Ajv, format: string, output: string): void {
  const inline = (reference: string): unknown =>
    JSON.parse(JSON.stringify(ajv.getSchema(reference)?.schema), (key, value) => {
      if (key === 'definitions' || (key === 'description' && typeof value === 'string')) return undefined;
      if (typeof value?.$ref !== 'string') return value;
      return inline(value.$ref.startsWith('#') ? reference.split('#')[0] + value.$ref : value.$ref);
    });
  const json = JSON.stringify(inline(format + SUFFIX));
  writeFileSync(join(output, `schema-${format}.ts`), `export const schema: object = ${json};\n`);
}
