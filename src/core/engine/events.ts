import type { Finding, KeptAnswers, Message, Question, Result, Task, Tier } from '../../generated/formats.ts';
import type { AnsweredQuestion } from '../question/question.ts';
import type { RunEvent } from '../report/run-event.ts';
import type { Usage } from '../report/spend.ts';
import type { Cause, CheckVerdict, Landing } from '../report/verdicts.ts';

/** What the outside world tells the core. */
export type CoreEvent =
  /** The first event. `here` holds the ids of the attempts that this machine has a record of. */
  | { type: 'opened'; here: ReadonlySet<string>; results: readonly FoundResult[] }
  /** Commits on the branch that name a task, by the key of its id. They are a hint, not proof that it landed. */
  | { type: 'landingsSeen'; commits: ReadonlyMap<string, string> }
  /** The file changed, and was reconciled with what the core knew. Unchanged tasks are the same objects. */
  | { type: 'planChanged'; tasks: readonly Task[]; revision: number; archived: ReadonlySet<string> }
  /** The task is new, and has the id of one that was deleted. */
  | { type: 'idReused'; taskId: string }
  | { type: 'resultAppeared'; found: FoundResult }
  | { type: 'resultRemoved'; taskId: string }
  | {
      type: 'attemptEnded';
      id: string;
      ending: Ending;
      usage: readonly Usage[];
      input?: string;
      specs?: Record<string, string>;
      /** The ids of the messages that it took in while it ran. */
      heard?: readonly string[];
      /** It left a conversation that can be continued. */
      conversed?: boolean;
    }
  /** Checks that `mayOverlap` have begun, and will take a while. */
  | { type: 'checksSlow'; id: string }
  | { type: 'checksEnded'; id: string; verdict: CheckVerdict }
  /** `usage` is that of the second opinions, which has been reported already. */
  | { type: 'landingEnded'; id: string; landing: Landing; usage?: Usage[] }
  /** With no `result`, the closing review gave no verdict. Its `usage` has been reported already. */
  | { type: 'reviewEnded'; id: string; result?: Result; usage: Usage[] }
  | { type: 'answered'; question: AnsweredQuestion }
  /** Someone asks for work: this task, or the most urgent. `id` becomes the attempt's. */
  | ({ type: 'claimed'; taskId?: string } & Claiming)
  /** These tasks are now part of the run, whatever it was about. */
  | { type: 'takenOn'; taskIds: readonly string[] }
  /** The run's total so far. */
  | { type: 'spent'; usd: number }
  /** Tries the held landings again, since what was in their way may have gone. */
  | { type: 'retryHeld' }
  /** Something that no agent can fix has turned up outside any job, or a fault seems to have gone. */
  | { type: 'faultFound'; reason: string }
  | { type: 'faultCleared' }
  /** While paused, nothing starts. */
  | { type: 'paused'; paused: boolean }
  /** End everything that runs, and start nothing more. */
  | { type: 'stop' }
  /** Fill the free slots. Sent after each batch of other events, so that the most urgent task gets the slot. */
  | { type: 'dispatch' };

export interface Claiming {
  id: string;
  holder: string;
  worktree?: boolean;
  /** The holder has done the work already, and claims only to report it. */
  late?: boolean;
}

/** `saved` is the file's time. */
export type FoundResult = {
  taskId: string;
  digest: string;
  saved?: number;
  /** Its task was Done when taskbus first saw it, and yet the files that it names have not been committed. */
  unlanded?: boolean;
} & ({ result: Result } | { unreadable: string });

export interface Setback {
  /** One line. */
  reason: string;
  details?: string;
  /** The work goes back only to be looked at, which costs no retry. */
  blameless?: boolean;
}

export type Ending =
  | { kind: 'result'; result: Result; digest: string }
  /** A `run` step that wrote no result. */
  | { kind: 'exit'; passed: boolean; output: string }
  | ({ kind: 'invalid'; digest?: string } & Setback)
  /** The result was sound, but the change was not what the attempt was allowed or claimed to make. One that only leaves files out has its `result`. */
  | ({ kind: 'refused'; digest?: string; result?: Result } & Setback)
  /** The task is not to blame, so this costs no retry. `limited` is a usage limit, which another runner may not have. */
  | { kind: 'interrupted'; reason: string; limited?: { seconds: number }; fault?: Cause['fault']; digest?: string };

/**
 * What the core wants done. The coordinator writes question files, thread entries and notes first, then logs
 * `record`, and only then starts or stops a job, closes a question or reports an event.
 */
export type Effect =
  | { type: 'record'; tasks: Task[] }
  | { type: 'startAttempt'; order: AttemptSpec }
  | { type: 'adoptAttempt'; id: string }
  | { type: 'runChecks'; id: string; task: Task; subtasks: Task[]; which: string; mayOverlap: boolean }
  | { type: 'land'; id: string; task: Task; request: Task; subtasks: Task[]; final: boolean; needsApproval: boolean }
  | { type: 'review'; id: string; task: Task; subtasks: Task[]; findings: Finding[] }
  /** Passes messages to a running attempt. One whose runner cannot take them is ended, and the next one is told. */
  | { type: 'tell'; id: string; runner?: string; messages: Message[] }
  /** Ends an attempt, a check or a landing, whose own event still follows. */
  | { type: 'stopJob'; id: string }
  | { type: 'refuseClaim'; id: string; reason: string }
  /** Writes the question's file, and tells the user unless an earlier decision answers it. */
  | { type: 'ask'; question: Question }
  | { type: 'closeQuestion'; id: string; why: string }
  | { type: 'learn'; task: Task; result: Result; keep?: KeptAnswers; attemptId?: string; holdsNotes?: boolean }
  /** The change has landed, so the notes that were held for it are saved. */
  | { type: 'learn'; task: Task; result?: undefined }
  | { type: 'note'; taskId: string; entry: ThreadEntry }
  | { type: 'report'; event: RunEvent };

export interface AttemptSpec {
  id: string;
  taskId: string;
  number: number;
  step: string;
  outcomes: string[];
  /** The result must name one of `outcomes`. */
  needsOutcome: boolean;
  /** It may return subtasks. */
  maySplit: boolean;
  /** Its step takes no result without subtasks. */
  mustPlan?: boolean;
  /** A branch of a parallel step, which has a result path of its own. */
  branch?: number;
  /** Who has claimed it. They are handed the brief, and no process is started. */
  holder?: string;
  worktree?: Claiming['worktree'];
  late?: Claiming['late'];
  /** A claim whose change lands next, with no further step. */
  landsNext?: boolean;
  /** It makes the task's change or its answer, and does not judge that. */
  isAuthor?: boolean;
  work: ModeWork | CommandWork;
}

export interface ModeWork {
  kind: 'mode';
  mode: string;
  tier: Tier;
  runner: string;
  edit: string[];
  prompt?: string;
  artifact?: string;
  showEdits?: boolean;
  /** The attempt whose conversation this one may continue: the author's last, or one that was interrupted. */
  continues?: string;
}

interface CommandWork {
  kind: 'command';
  command: string;
  /** The command comes from an inline flow, so it runs in the sandbox. */
  untrusted: boolean;
  /** It may write only under `.state/`. */
  readOnly?: boolean;
}

/** One entry in a task's thread, which its later attempts read. */
export interface ThreadEntry extends Pick<CheckVerdict, 'red' | 'commit' | 'folderDigest'> {
  kind: 'result' | 'setback' | 'checks' | 'answer' | 'message' | 'note';
  step?: string;
  mode?: string;
  attempt?: number;
  outcome?: string;
  /** The attempt could write outside `.state/`. */
  wrote?: boolean;
  /** The attempt was a claim, and its outputs are in the user's folder. */
  claimed?: boolean;
  /** The work went back only so that its author hears a message. */
  forMessage?: boolean;
  text: string;
  details?: string;
  outputs?: string[];
  commitMessage?: string;
  findings?: Finding[];
  assumptions?: string[];
  questions?: string[];
}
