import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { API, SignatureKind, SymbolFlags, TypeFlags } from 'typescript/sync';
import { manifestOf, TODAY } from '../built.ts';
import { Surface } from './surface.ts';

/** A program writes values of these types. It only reads those of the others. */
const WRITTEN = ['Result'];
const OF_THE_PLATFORM = ['AbortSignal', 'Date', 'Map', 'ReadonlyMap', 'Set', 'ReadonlySet', 'Buffer', 'URL'];

/**
 * The library's exports, and the structure of every type that they reach, with the events among them.
 * `f(1)` is the first parameter of `f`, `f()` is what it returns, and `{x}` is the member of a union whose `type` is x.
 */
export async function library(build, t) {
  const surface = new Surface();
  const entry = manifestOf(build).exports['.'];
  const exported = await import(pathToFileURL(join(build, entry.default)).href);
  for (const [name, value] of Object.entries(exported)) surface.add(`gives export ${name}`, [typeof value]);

  const file = join(existsSync(join(build, entry.types)) ? build : declare(build, t), entry.types);
  const api = new API({ cwd: TODAY });
  try {
    const options = {
      strict: true,
      skipLibCheck: true,
      types: ['node'],
      typeRoots: [join(TODAY, 'node_modules/@types')],
    };
    const program = api.createProgram([file], options);
    const { checker } = program.getProject();
    for (const alias of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
      const symbol = alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const type =
        symbol.flags & SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
      addType(surface, checker, WRITTEN.includes(alias.name) ? 'takes' : 'gives', alias.name, type);
    }
  } finally {
    api.close();
  }
  return surface;
}

/** The tests' build leaves the declarations out, so they are made here as the full build makes them. */
function declare(build, t) {
  const folder = mkdtempSync(join(tmpdir(), 'taskbus-types-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
  const tsc = join(TODAY, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, ...flags, '--outDir', join(folder, 'dist/types')], { cwd: build });
  return folder;
}

function addType(surface, checker, topSide, top, topType) {
  const walk = (side, path, types, required, above) => {
    const all = types.flatMap((type) => (type.isUnionType() ? type.getTypes() : [type]));
    const members = [...new Set(all)].filter((type) => !(type.flags & (TypeFlags.Undefined | TypeFlags.Void)));
    const kinds = members.map(kindOf);
    const isBoolean = kinds.includes('true') && kinds.includes('false');
    const named = kinds.map((kind) => (isBoolean && /^(true|false)$/.test(kind) ? 'boolean' : kind));
    const isSure = !all.some((type) => type.flags & TypeFlags.Undefined);
    surface.add(`${side} ${path}`, named.length > 0 ? named : ['void'], required && isSure);

    const of = (kind) => members.filter((type, index) => kinds[index] === kind && !above.includes(type));
    const inside = (part, inner, needed = false, innerSide = side) =>
      inner.length > 0 && walk(innerSide, path + part, inner, needed, [...above, ...members]);
    const argumentsOf = (kind) => of(kind).flatMap((type) => checker.getTypeArguments(type));
    inside('[]', argumentsOf('array'));
    inside('.then', argumentsOf('Promise'), side === 'gives');
    for (const signature of of('function').flatMap((type) => type.getCallSignatures())) {
      const otherSide = side === 'gives' ? 'takes' : 'gives';
      // The parameters are compared on the other side, where they need their function too.
      surface.add(`${otherSide} ${path}`, ['function']);
      for (const [index, parameter] of signature.getParameters().entries())
        inside(`(${index + 1})`, [checker.getTypeOfSymbol(parameter)], true, otherSide);
      inside('()', [checker.getReturnTypeOfSignature(signature)], side === 'gives');
    }

    const objects = of('object');
    const tags = objects.map(tagOf);
    if (objects.length > 1 && tags.every(Boolean)) {
      for (const tag of new Set(tags)) {
        const tagged = objects.filter((_, index) => tags[index] === tag);
        walk(side, `${path}{${tag}}`, tagged, false, above);
      }
      return;
    }
    const keys = objects.map((type) => new Map(type.getProperties().map((symbol) => [symbol.name, symbol])));
    for (const key of new Set(keys.flatMap((map) => [...map.keys()]))) {
      const symbols = keys.flatMap((map) => map.get(key) ?? []);
      inside(`.${key}`, checker.getTypeOfSymbol(symbols), symbols.length === objects.length);
    }
    const others = objects.flatMap((type) => type.getStringIndexType() ?? []);
    inside('.*', others);
  };

  const tagOf = (type) => {
    const tag = checker.getTypeOfPropertyOfType(type, 'type');
    return tag?.isStringLiteralType() ? tag.value : undefined;
  };

  const kindOf = (type) => {
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return type.isErrorType() ? 'unresolved' : 'any';
    if (type.isStringLiteralType()) return JSON.stringify(type.value);
    if (!type.isObjectType() && !type.isIntersectionType()) return checker.typeToString(type);
    if (checker.isArrayType(type) || checker.isTupleType(type)) return 'array';
    const name = type.getSymbol()?.name;
    if (name === 'Promise' || OF_THE_PLATFORM.includes(name)) return name;
    return checker.getSignaturesOfType(type, SignatureKind.Call).length > 0 ? 'function' : 'object';
  };

  walk(topSide, top, [topType], false, []);
}
