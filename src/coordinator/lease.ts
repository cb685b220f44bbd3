import { uncommittedFiles } from '../git/uncommitted.ts';
import { changedAt } from '../platform/files.ts';
import { attemptFiles } from '../store/attempt-files.ts';
import type { AttemptRecord } from './attempt-record.ts';
import type { RunContext } from './context.ts';

/** Edits in a shared folder may be somebody else's, so they alone keep a claim for only this many leases. */
const MOST_LEASES_BY_EDITS = 8;

const renewedByEdits = new WeakMap<AttemptRecord, number>();

/** A lease runs from the holder's last sign of life: a command or tool call, the result file, or an edited file. */
export async function hasLapsed(
  { layout, catalog }: Pick<RunContext, 'layout' | 'catalog'>,
  record: AttemptRecord,
): Promise<boolean> {
  const leaseMs = catalog.config.timeouts.lease_seconds * 1000;
  const heardOf = Math.max(changedAt(attemptFiles(layout, record.order.id).lease), changedAt(record.resultPath));
  if (Date.now() < Math.max(heardOf, renewedByEdits.get(record) ?? 0) + leaseMs) return false;
  const edited = Math.min(await lastEdit(layout.root), heardOf + (MOST_LEASES_BY_EDITS - 1) * leaseMs);
  renewedByEdits.set(record, edited);
  return Date.now() >= edited + leaseMs;
}

/** When an uncommitted file was last changed. Outside git there is no telling. */
async function lastEdit(root: string): Promise<number> {
  return (await uncommittedFiles(root)).reduce((latest, { at }) => Math.max(latest, at), 0);
}
