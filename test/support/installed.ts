import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/**
 * A program that some tests need and a machine may lack: the one that the variable `setting` names, or else the first
 * of `names` on PATH. `skip` says why those tests are skipped. With TASKBUS_REQUIRE_PROGRAMS set, as in CI, they fail.
 */
export function installed(names, setting) {
  const folders = process.env.PATH.split(delimiter);
  const path =
    process.env[setting] || names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  return { path, skip: required(path, `${names[0]} is not on PATH, and ${setting} does not name it`) };
}

/** The `skip` option of a test that needs something else. */
export function required(isThere, why) {
  if (isThere) return false;
  if (process.env.TASKBUS_REQUIRE_PROGRAMS) throw new Error(why);
  return why;
}
