import { basename, join } from 'node:path';
import { digestOf } from '../base/digest.ts';
import { type Problem, valueOrThrow } from '../base/problem.ts';
import { headline } from '../base/text.ts';
import { loadCatalog } from '../catalog/load-catalog.ts';
import type { Catalog } from '../core/catalog/catalog.ts';
import { longestPath } from '../core/plan/edges.ts';
import { buildGraph } from '../core/plan/graph.ts';
import { questionsOf } from '../core/plan/progress.ts';
import { hasManualStatus, isClosed } from '../core/plan/statuses.ts';
import { changeLines } from '../core/question/proposal.ts';
import { isAnswered, isOpen, returnOf } from '../core/question/question.ts';
import { emptySpendReport } from '../core/report/spend.ts';
import type { Question, Task } from '../generated/formats.ts';
import { stampOf } from '../platform/files.ts';
import { unansweredQuestions } from '../project/inbox/inbox.ts';
import { attemptOutput } from '../project/read/attempt-log.ts';
import { statusOf } from '../project/read/status.ts';
import { isRunUnderWay } from '../project/run/run-lock.ts';
import { sizeOf } from '../runners/output-tail.ts';
import { attemptFiles } from '../store/attempt-files.ts';
import type { Layout } from '../store/layout.ts';
import { type PlanView, readPlan, viewOf } from '../store/plan-file.ts';
import { PlanMemory } from '../store/plan-memory.ts';
import { readQuestions } from '../store/question-files.ts';
import { FileCache, stampsIn } from './file-cache.ts';
import type { LiveAttempt, OpenQuestion, Snapshot, TaskCard } from './protocol.ts';
import { Runs } from './runs.ts';

const MOST_PROBLEMS = 10;
const MINUTE_MS = 60_000;
const ACTIVITY_BYTES = 16_000;

type Plan = Pick<Snapshot, 'project' | 'tasks' | 'longest_path'> & { source: Task[]; awaited?: string };
type Asked = Pick<Snapshot, 'questions' | 'dismissed' | 'requests' | 'problems'>;

/** The project as the page shows it, read from its files alone, so that it needs no coordinator. */
export class ProjectView {
  runFailure: Problem[] = [];
  readonly #layout: Layout;
  readonly #catalog: FileCache<Catalog | undefined>;
  readonly #plan: FileCache<Plan | undefined>;
  readonly #asked: FileCache<Asked>;
  readonly #runs: FileCache<ReturnType<Runs['read']>>;
  readonly #attempts: FileCache<LiveAttempt[]>;

  constructor(layout: Layout) {
    this.#layout = layout;
    const planStamp = (): string => stampOf(layout.overview) + stampsIn(new PlanMemory(layout).folder, layout.archive);
    const runs = new Runs(layout);
    this.#catalog = new FileCache<Catalog | undefined>(
      undefined,
      () => stampOf(layout.config) + stampOf(layout.localConfig) + stampsIn(layout.modes, layout.flows),
      () => valueOrThrow(loadCatalog(layout)),
    );
    this.#plan = new FileCache<Plan | undefined>(undefined, planStamp, () => planOf(layout, readPlan(layout)));
    this.#asked = new FileCache<Asked>(
      { questions: [], dismissed: [], requests: [], problems: [] },
      // A dismissed question returns with no change to any file.
      () => stampsIn(layout.questions) + (this.#plan.value?.awaited ?? '') + Math.floor(Date.now() / MINUTE_MS),
      () => askedOf(layout, this.#tasks()),
    );
    this.#runs = new FileCache<ReturnType<Runs['read']>>(
      { run: null, earlier_runs: [], spend: emptySpendReport() },
      () => stampsIn(layout.journal, join(layout.run, 'budgets')),
      () => runs.read(),
    );
    this.#attempts = new FileCache<LiveAttempt[]>(
      [],
      () => JSON.stringify(this.#running()),
      () => this.#running().map((attempt) => ({ ...attempt, activity: this.#activityOf(attempt.id) })),
    );
  }

  /** The last catalog that could be loaded. */
  get catalog(): Catalog | undefined {
    return this.#catalog.refresh();
  }

  /** A part that has not changed is the same object as before. */
  snapshot(): Snapshot {
    const { catalog } = this;
    const plan = this.#plan.refresh() ?? this.#recallPlan();
    const asked = this.#asked.refresh();
    const runs = this.#runs.refresh();
    const attempts = this.#attempts.refresh();
    const caches = [this.#plan, this.#catalog, asked, this.#asked, this.#runs, this.#attempts];
    const offered = (entries: Iterable<[string, { internal?: boolean }]> = []): string[] =>
      [...entries].flatMap(([name, { internal }]) => (internal ? [] : [name]));
    return {
      project: plan.project,
      tasks: plan.tasks,
      longest_path: plan.longest_path,
      ...asked,
      ...runs,
      attempts,
      problems: caches.flatMap(({ problems }) =>
        problems.filter(({ severity }) => severity === 'error').slice(0, MOST_PROBLEMS),
      ),
      run_failure: this.runFailure,
      running: isRunUnderWay(this.#layout),
      catalog: {
        modes: offered(catalog?.modes),
        flows: offered(catalog?.flows),
        default_mode: catalog?.config.default_mode,
        budget_usd: catalog?.config.budget_usd,
        manual: catalog?.config.autonomy === 'manual',
      },
    };
  }

  /** Falls back to the plan that taskbus last wrote, if the overview was broken before the page was opened. */
  #recallPlan(): Plan {
    const layout = this.#layout;
    try {
      this.#plan.value = planOf(
        layout,
        viewOf(layout, { bytes: new PlanMemory(layout).read().lastSeen ?? Buffer.alloc(0), stamp: '' }),
      );
    } catch {
      this.#plan.value = {
        project: { name: basename(layout.root), archived: 0 },
        tasks: [],
        longest_path: [],
        source: [],
      };
    }
    return this.#plan.value;
  }

  #tasks(): Task[] {
    return this.#plan.value?.source ?? [];
  }

  #running(): Omit<LiveAttempt, 'activity'>[] {
    return this.#tasks().flatMap(({ taskId, progress }) =>
      (progress?.running ?? []).map(({ id, number }) => {
        const { stdout, stderr, brief } = attemptFiles(this.#layout, id);
        return { id, taskId, number, bytes: sizeOf(brief) + sizeOf(stdout) + sizeOf(stderr) };
      }),
    );
  }

  #activityOf(id: string): string {
    const output = attemptOutput(this.#layout, this.#catalog.value?.config, id, ACTIVITY_BYTES);
    return headline(output.slice(output.lastIndexOf('\n') + 1));
  }
}

function planOf(layout: Layout, view: PlanView): Plan {
  const source = view.overview.tasks;
  const graph = buildGraph(source);
  const { project_name: name = basename(layout.root), goal, archived, ready, tasks } = statusOf(layout, view, graph);
  const isReady = new Set(ready);
  const cards = tasks.map((line, index): TaskCard => {
    const task = source[index];
    const stage = task?.progress?.stage;
    return {
      ...line,
      description: headline(line.description, 300),
      ready: isReady.has(line.taskId) || undefined,
      delegated: stage === 'children' || (stage === undefined && graph.children.has(line.taskId)) || undefined,
      asks: (task && !isClosed(task) && !hasManualStatus(task) && questionsOf(task).length > 0) || undefined,
      version: digestOf(task).slice(0, 8),
    };
  });
  const awaited = source.flatMap((task) => questionsOf(task).map((id) => id + task.status)).join();
  return { project: { name, goal, archived }, tasks: cards, longest_path: longestPath(graph), source, awaited };
}

function askedOf(layout: Layout, tasks: readonly Task[]): Asked {
  const requests = readQuestions(layout)
    .questions.filter(isAnswered)
    .filter((question) => question.kind === 'request' && isOpen(question))
    .map(({ request, answer }) => headline(request ?? answer));
  const { questions, problems } = unansweredQuestions(layout, tasks);
  const withEffects = (question: Question): OpenQuestion => ({
    ...question,
    effects: (question.options ?? []).map(({ change = {} }) => changeLines(change)),
  });
  const open = questions.map(withEffects);
  const dismissed = open.filter((question) => returnOf(question, Date.now()) !== undefined);
  return { questions: open.filter((question) => !dismissed.includes(question)), dismissed, requests, problems };
}
