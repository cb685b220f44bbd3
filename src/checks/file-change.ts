/** What a change does to one file. A move is a deletion and an addition. */
export interface FileChange {
  /** Relative to the project, with forward slashes. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  addedLines: string[];
  removedLines: string[];
  /** The whole file after the change, if it is text. */
  content?: string;
}
