import type { Problem } from '../../base/problem.ts';
import { schema } from '../../generated/schema-overview.ts';
import { type Container, containerAt } from '../json/scan.ts';
import { type JsonSource, locateInJson } from '../json/source.ts';
import { type Placer, placerOf, type ReaderProblem } from '../places.ts';
import { formOf, formUnder } from '../schema/form.ts';
import type { TaskHolder } from './layout.ts';

export const OVERVIEW_FORM = formOf(schema);
export const TASK_FORM = formUnder(formUnder(OVERVIEW_FORM, 'tasks'), 0);

/** The text of an overview, and where its parts are. They are looked for only when first needed. */
export class OverviewText {
  readonly file: string;
  readonly source: JsonSource;
  readonly holder: TaskHolder;
  readonly #place: Placer;
  #root: Container | undefined;
  #tasks: Container | (() => Container);

  /** `findTasks` is for a caller that knows a quicker way than a scan. */
  constructor(file: string, { text, encoding, root }: JsonSource, holder: TaskHolder, findTasks?: () => Container) {
    this.file = file;
    this.source = { text, encoding, root };
    this.holder = holder;
    this.#place = placerOf(file, text);
    this.#tasks = findTasks ?? (() => containerAt(text, this.#holderMember()?.valueStart ?? root));
  }

  get root(): Container {
    this.#root ??= containerAt(this.source.text, this.source.root);
    return this.#root;
  }

  /** Its members are in the order of the overview's tasks. */
  get tasks(): Container {
    if (typeof this.#tasks === 'function') this.#tasks = this.#tasks();
    return this.#tasks;
  }

  locate(problem: ReaderProblem): Problem {
    const { text, root } = this.source;
    const [first, index, ...path] = problem.path;
    if (first !== 'tasks') return locateInJson(text, root, OVERVIEW_FORM, problem, this.#place);
    const member = typeof index === 'number' ? this.tasks.members[index] : undefined;
    if (member === undefined) return this.#place(this.#holderMember()?.start ?? root, problem);
    if (this.holder.layout === 'keyed' && path[0] === 'taskId') return this.#place(member.start, problem);
    return locateInJson(text, member.valueStart, TASK_FORM, { ...problem, path }, this.#place);
  }

  #holderMember() {
    return containerAt(this.source.text, this.source.root, this.holder.key).members.at(-1);
  }
}
