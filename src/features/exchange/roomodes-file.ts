import { LIMITS } from '../../base/limits.ts';
import { type Problem, TaskbusError, valueOrThrow } from '../../base/problem.ts';
import { type Decoded, decode } from '../../formats/encoding.ts';
import { locateInJson, readJson } from '../../formats/json/source.ts';
import { placerOf, type ReaderProblem } from '../../formats/places.ts';
import { formOf } from '../../formats/schema/form.ts';
import { isFields } from '../../formats/values.ts';
import { readYaml } from '../../formats/yaml/source.ts';

export const MODES_KEY = 'customModes';

/** A .roomodes file, whose entries are not judged yet. */
export interface Roomodes extends Decoded {
  isJson: boolean;
  /** Undefined if the file has no such key. */
  entries: unknown[] | undefined;
  warnings: Problem[];
  locate(fault: ReaderProblem): Problem;
}

export function isRoomodes(bytes: Buffer, file: string): boolean {
  if (/(roomodes|kilocodemodes|custom_modes)[^\\/]*$/i.test(file)) return true;
  const decoded = decode(bytes, file, LIMITS.fileBytes);
  return decoded.ok && /^[ \t{]*["']?customModes["']?\s*:/m.test(decoded.value.text);
}

/** Reads the YAML or the JSON form. Throws a TaskbusError, with the line, if it is neither. */
export function readRoomodes(bytes: Buffer, file: string): Roomodes {
  const decoded = decode(bytes, file, LIMITS.fileBytes);
  const { text, encoding } = valueOrThrow(decoded);
  const place = placerOf(file, text);
  const isJson = /^\s*(?:```\w*\s*)?[{[/]/.test(text);
  const json = isJson ? valueOrThrow(readJson(bytes, file, LIMITS.fileBytes)) : undefined;
  const { written, locate } = json
    ? { ...json, locate: (fault: ReaderProblem) => locateInJson(text, json.root, undefined, fault, place) }
    : valueOrThrow(readYaml(text, formOf({}), place));
  const entries = isFields(written) ? written[MODES_KEY] : written;
  if (!isFields(written) || (entries !== undefined && entries !== null && !Array.isArray(entries))) {
    const message = `The file has no list of modes under ${MODES_KEY}.`;
    const remedy = `Start it with "${MODES_KEY}:", and each mode below with "- slug:".`;
    throw new TaskbusError([locate({ path: isFields(written) ? [MODES_KEY] : [], message, remedy })]);
  }
  const warnings = decoded.ok ? decoded.warnings : [];
  return {
    text,
    encoding,
    isJson,
    entries: entries === null ? [] : (entries as unknown[] | undefined),
    warnings,
    locate,
  };
}
