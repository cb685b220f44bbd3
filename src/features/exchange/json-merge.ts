import { LIMITS } from '../../base/limits.ts';
import { TaskbusError, valueOrThrow } from '../../base/problem.ts';
import { encode } from '../../formats/encoding.ts';
import { applyEdits } from '../../formats/json/edits.ts';
import { styleOf } from '../../formats/json/print.ts';
import { containerAt } from '../../formats/json/scan.ts';
import { locateInJson, readJson } from '../../formats/json/source.ts';
import { spliceFields } from '../../formats/json/splice.ts';
import { placerOf } from '../../formats/places.ts';
import { type Fields, isFields } from '../../formats/values.ts';

/** Changes what is under one top-level key of another tool's JSON file. Its comments, layout and other keys stay. */
export function changeJsonKey(
  bytes: Buffer,
  file: string,
  key: string,
  change: (old: unknown, refuse: (message: string, remedy: string) => never) => unknown,
): Buffer {
  const source = valueOrThrow(readJson(bytes, file, LIMITS.fileBytes));
  const { text, root, written } = source;
  const refuse = (message: string, remedy: string): never => {
    const fault = { path: isFields(written) ? [key] : [], message, remedy };
    throw new TaskbusError([locateInJson(text, root, undefined, fault, placerOf(file, text))]);
  };
  if (!isFields(written)) return refuse('The file is not a JSON object.', 'Fix it, or move it away.');
  const after: Fields = { ...written, [key]: change(written[key], refuse) };
  const edits = spliceFields(styleOf(source), containerAt(text, root), undefined, written, after);
  return encode({ ...source, text: applyEdits(text, edits) });
}

/** Adds the `taskbus` server to a tool's MCP file. An entry of that name is the user's by now, and stays. */
export function withMcpEntry(bytes: Buffer | undefined, file: string, key: string, entry: Fields): Buffer {
  if (bytes === undefined || /^\s*(\{\s*\})?\s*$/.test(bytes.toString())) {
    return Buffer.from(`${JSON.stringify({ [key]: { taskbus: entry } }, null, 2)}\n`);
  }
  return changeJsonKey(bytes, file, key, (old, refuse) => {
    const servers = old ?? {};
    if (!isFields(servers)) return refuse(`"${key}" is not an object.`, `Write "${key}": { "<name>": { … } }.`);
    return { ...servers, taskbus: servers.taskbus ?? entry };
  });
}
