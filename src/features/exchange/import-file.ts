import { LIMITS } from '../../base/limits.ts';
import { refusal } from '../../base/problem.ts';
import { readIfPresent } from '../../platform/files.ts';
import type { Layout } from '../../store/layout.ts';
import { type ImportedModes, importModes } from './import-modes.ts';
import { type Imported, importPlan } from './import-plan.ts';
import { isRoomodes } from './roomodes-file.ts';

/** Imports a Task Master plan or a .roomodes file, whichever this is. */
export async function importFile(
  layout: Layout,
  file: string,
  { tag }: { tag?: string } = {},
): Promise<Imported | ImportedModes> {
  const bytes = readIfPresent(file, LIMITS.overviewBytes);
  if (!bytes)
    throw refusal(
      `There is no file ${file}.`,
      'Name a .roomodes file, or a Task Master plan such as .taskmaster/tasks/tasks.json.',
    );
  if (!isRoomodes(bytes, file)) return importPlan(layout, file, bytes, tag);
  if (tag !== undefined) throw refusal(`${file} holds modes, and has no tags.`, 'Leave --tag out.');
  return importModes(layout, file, bytes);
}
