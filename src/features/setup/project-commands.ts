/** How a project is prepared and checked, as far as its files tell. */
export interface ProjectCommands {
  setup?: string;
  test?: string;
  lint?: string;
  /** Fixes what `lint` finds. */
  fix?: string;
  /** What the commands leave in the folder, and git therefore has to ignore. */
  leaves?: string[];
  /** Caches that cannot make a tree pass, whatever tree they were made from. */
  keep?: string[];
  notes?: string[];
}
