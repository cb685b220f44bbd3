import { createHash } from 'node:crypto';
import { readRecord, runFile, writeRecord } from '../records.ts';
import type { Repository } from '../repository.ts';

/** Proof that a landing took place, whatever has happened to the branch since. */
export interface Receipt {
  id: string;
  /** Absent if the change was only to artifacts that git ignores. */
  commit?: string;
  /** The commit of kept work that landed. */
  work: string;
  checks?: string;
  unproven?: string;
}

export function readReceipt(repository: Repository, id: string): Receipt | undefined {
  return readRecord(receiptFile(repository, id));
}

export function writeReceipt(repository: Repository, receipt: Receipt): void {
  writeRecord(receiptFile(repository, receipt.id), receipt);
}

function receiptFile(repository: Repository, id: string): string {
  return runFile(repository, 'landed', `${createHash('sha256').update(id).digest('hex').slice(0, 32)}.json`);
}
