import type { FlowDefinition, Queue, Task } from '../../generated/formats.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Flow } from '../catalog/flow.ts';
import { buildGraph, type Graph } from '../plan/graph.ts';
import type { Naming } from '../plan/ids.ts';

/** What holds for one whole run. */
export interface Settings {
  catalog: Catalog;
  /** Unique to the run; the ids of its attempts, landings and questions are made from it. */
  token: string;
  naming?: Naming;
  /** Who started the run. Other people's requests are left alone, unless the scope names them. */
  person?: string;
  /** Zero takes in results, checks and lands them, and starts no agent. */
  jobs: number;
  inPlace: boolean;
  budgetUsd: number;
  approvePlans: boolean;
  /** Tasks that fail alike do not pause the run. */
  keepGoing?: boolean;
  /** Absent for the whole plan. `needs`: include what the roots wait for. */
  scope?: { roots: readonly string[]; needs: boolean };
}

/** An attempt, a check step or a landing that is under way in this coordinator. */
export interface Job {
  id: string;
  taskId: string;
  kind: 'attempt' | 'checks' | 'landing';
  queue?: Queue;
  /** In place, a job that writes and a job that checks exclude each other. */
  uses?: 'writes' | 'checks';
  /** The task has moved on without this job, whose cost is still counted. */
  stopped?: boolean;
  /** Who has claimed the attempt. It takes no slot, and outlives the run. */
  holder?: string;
  /** The step of the judge that may work while these checks run. */
  beside?: string;
  /** The ids of the messages that have been sent to the running attempt. */
  told?: string[];
  attempt?: { number: number; position: string; mode?: string; runner?: string; branch?: number; wrote: boolean };
}

export type Lane = Queue | 'supervision';

/** The tasks that may want a job. Entries can be out of date, and are checked again when they are taken. */
export interface ReadyQueue {
  /** The most urgent is last. */
  lanes: Map<Lane, string[]>;
  queued: Map<string, Lane>;
  /** The queues, the one that has waited longest first. */
  rotation: Queue[];
  /** Landings, check steps, and work that goes back to whoever claimed it. */
  toCheck: Set<string>;
  /** When each task's `not_before` passes. */
  sleeping: Map<string, number>;
}

export interface State {
  settings: Settings;
  graph: Graph;
  revision: number;
  archived: ReadonlySet<string>;
  scope?: Set<string>;
  jobs: Map<string, Job>;
  readyQueue: ReadyQueue;
  flows: Map<string | FlowDefinition, Flow | string>;
  /** The digests of result files that changed nothing, so that reopening their task does not take them for new. */
  ignored: Map<string, string>;
  /** The tasks that an edit of the overview has finished. An outside coordinator does that when it reads their result. */
  editedToDone: Set<string>;
  /** Why a task's result file cannot be read. The task waits, since starting it would move the file aside. */
  unreadable: Map<string, string>;
  /** The tasks that cannot land because of something in the user's folder. */
  held: Set<string>;
  serial: number;
  spentUsd: number;
  paused: boolean;
  /** Something that no agent can fix. Nothing starts until it has cleared. */
  fault?: { reason: string; isPaid: boolean };
  /** For each kind of failure since the last success: the tasks that had it, and the retries that it cost each. */
  alike: Map<string, Map<string, number>>;
  /** Until a change has passed the checks, each landing holds a slot, so an outage costs one attempt for each slot. */
  pace: 'one job' | 'unchecked' | 'full';
  stopping: boolean;
  /** An attempt was ready to start, and the budget did not allow it. */
  outOfBudget: boolean;
}

export interface Plan {
  tasks: readonly Task[];
  revision: number;
  archived: ReadonlySet<string>;
}

export function createState(settings: Settings, { tasks, revision, archived }: Plan): State {
  return {
    settings,
    graph: buildGraph(tasks),
    revision,
    archived,
    jobs: new Map(),
    readyQueue: {
      lanes: new Map(),
      queued: new Map(),
      rotation: [],
      toCheck: new Set(),
      sleeping: new Map(),
    },
    flows: new Map(),
    ignored: new Map(),
    editedToDone: new Set(),
    unreadable: new Map(),
    held: new Set(),
    serial: 0,
    spentUsd: 0,
    paused: false,
    alike: new Map(),
    pace: settings.inPlace || settings.catalog.config.checks.length === 0 ? 'full' : 'unchecked',
    stopping: false,
    outOfBudget: false,
  };
}

export function mayStart({ paused, fault, stopping }: State): boolean {
  return !paused && !fault && !stopping;
}

export function inScope(state: State, taskId: string): boolean {
  return state.scope?.has(taskId) ?? true;
}

export function jobsOf(state: State, taskId: string): Job[] {
  return [...state.jobs.values()].filter((job) => job.taskId === taskId);
}

export function freshId(state: State): string {
  return `${state.settings.token}-${++state.serial}`;
}
