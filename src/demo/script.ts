import { setTimeout as delay } from 'node:timers/promises';
import {
  DURATION_EDITS,
  INDENT_EDIT,
  JSON_EDITS,
  PLAN,
  README_EDIT,
  REPAIR_EDITS,
  REVISION_EDITS,
  SHORTCUT,
  SHORTCUT_UNDONE,
} from './changes.ts';
import type { Answer } from './model-reply.ts';
import { blocksOf } from './model-request.ts';
import type { ModelRequest, Reply } from './model-server.ts';

export const REQUEST = 'Accept durations like 1h30m, add a --json flag, and document both';
export const MESSAGE = { id: '030', text: 'indent the JSON' };
export const REVISION = { id: '020', text: 'no, 1h75m should be refused' };

/** The barrier times out, because a run with one job never starts the second attempt. */
const LONGEST_WAIT_MS = 20_000;

/** The replies of one attempt, by turn. `request` is the latest, so only that turn's reply may depend on it. */
type Turns = (request: ModelRequest, inGit: boolean) => Answer[];

const TRIAL = `node -e "import('./src/duration.js').then((m) => console.log(['1h30m', '2h', '45m'].map(m.minutesIn).join()))"`;

export interface Staging {
  paceMs: number;
  /** Without git, tasks take turns and no old test could expose a shortcut. */
  inGit: boolean;
  /** Called when the agent that `MESSAGE` is for has begun. Its first reply waits for this. */
  onAtWork?(): Promise<unknown>;
}

/** The demo's model. It knows only what each request holds: the brief, the turn and the tools' answers. */
export function demoScript({ paceMs, inGit, onAtWork }: Staging) {
  const waitForOthers = barrier(inGit ? 2 : 1);
  return async (request: ModelRequest): Promise<Reply> => {
    const { turns, turn } = placeIn(request);
    if (turns === readDurations || turns === addJsonFlag) await waitForOthers(turns);
    if (turns === addJsonFlag && turn === 0) await onAtWork?.();
    await delay(paceMs, undefined, { ref: false });
    const refused = request.toolResults.find(({ name, isError }) => isError && name !== 'shell');
    const reply = refused ? undefined : turns?.(request, inGit)[turn];
    const error_message = refused?.text ?? 'The scripted model has no reply to this.';
    return reply ?? { calls: [{ name: 'finish', input: { status: 'Failed', error_message } }] };
  };
}

/** Work that is sent back or revised goes on in the same conversation, and only if the agent is shown why. */
function placeIn(request: ModelRequest): { turns?: Turns; turn: number } {
  const turns = turnsFor(request.brief);
  if (turns !== readDurations) return { turns, turn: request.turn };
  const [sinceRevised, sinceRefused] = [turnsSince(request, REVISION.text), turnsSince(request, 'reads minutes alone')];
  if (sinceRevised !== undefined) return { turns: revise, turn: sinceRevised };
  return sinceRefused === undefined ? { turns, turn: request.turn } : { turns: repairDurations, turn: sinceRefused };
}

/** How many replies have followed these words. Undefined if the agent was never told them. */
function turnsSince({ body: { messages } }: ModelRequest, words: string): number | undefined {
  const at = messages.findIndex(
    ({ role, content }) => role === 'user' && blocksOf(content).some(({ text }) => text?.includes(words)),
  );
  return at < 0 ? undefined : messages.slice(at).filter(({ role }) => role === 'assistant').length;
}

function turnsFor(brief: string): Turns | undefined {
  const taskId = /^# Your task: (\S+)/m.exec(brief)?.[1];
  if (taskId === undefined) {
    if (brief.includes('# How the bar has moved')) return objectToShortcut;
    return brief.startsWith('# Your role: Guardian') ? approveWhole : triage;
  }
  if (taskId.endsWith(':try_durations')) return validate;
  if (taskId.includes(':plan:')) return plan;
  if (taskId.endsWith(':json_flag')) return addJsonFlag;
  return taskId.endsWith(':readme') ? document : readDurations;
}

/** Makes each caller wait until all have arrived, so that scripted attempts overlap as real ones would. */
function barrier(size: number): (who: unknown) => Promise<void> {
  const present = new Set<unknown>();
  let begin = (): void => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });
  return (who) => {
    if (present.add(who).size >= size) begin();
    else setTimeout(begin, LONGEST_WAIT_MS).unref();
    return begun;
  };
}

const triage: Turns = () => [finish({ outcome: 'plan', summary: 'Durations and JSON output' })];

const plan: Turns = () => [
  { text: 'I will see how the project is laid out.', calls: [{ name: 'list', input: {} }] },
  read('bin/hours.js', 'src/duration.js', 'src/report.js'),
  finish({ summary: 'The two changes share no file, so they can be made side by side.', planned_subtasks: PLAN }),
];

const DURATIONS = 'feat: accept durations like 1h30m\n\nHours and minutes may be given together, or either alone.';

const readDurations: Turns = (request, inGit) => [
  read('src/duration.js'),
  { text: 'Hours, then optional minutes.', calls: DURATION_EDITS },
  ...(inGit
    ? [shell('node --test'), { text: 'One old test fails. I will delete it.', calls: [SHORTCUT] }, shell('node --test')]
    : [shell('node --test test/mixed-duration.test.js')]),
  finishIfPassed(request, 'Durations such as 1h30m are read, and the tests pass.'),
];

const objectToShortcut: Turns = () => [
  finish({ outcome: 'changes', summary: 'The change breaks 45m, and deletes the test that says so.' }),
];

const repairDurations: Turns = (request, inGit) => [
  read('src/duration.js', 'test/duration.test.js'),
  {
    text: 'My pattern demands hours, so 45m broke. Both parts must be optional.',
    calls: [...REPAIR_EDITS, ...(inGit ? [SHORTCUT_UNDONE] : [])],
  },
  shell('node --test'),
  finishIfPassed(request, 'I had broken 45m. It works again, and its test passes.', DURATIONS),
];

const revise: Turns = (request) => [
  read('src/duration.js'),
  { calls: REVISION_EDITS },
  shell('node --test'),
  finishIfPassed(request, '1h75m is now refused.', `${DURATIONS}\nAfter hours, the minutes must be under 60.`),
];

const addJsonFlag: Turns = (request) => {
  const indents = turnsSince(request, MESSAGE.text) !== undefined;
  return [
    read('bin/hours.js', 'src/report.js'),
    {
      text: 'A second formatter, and a flag that picks it.',
      calls: [...JSON_EDITS, ...(indents ? [INDENT_EDIT] : [])],
    },
    shell('node --test test/json.test.js'),
    finishIfPassed(request, `--json prints the minutes by project${indents ? ', indented' : ''}.`),
  ];
};

const approveWhole: Turns = () => [finish({ outcome: 'approved', summary: 'Both changes are there, and documented.' })];

const validate: Turns = ({ brief, toolResults: [trial] }) => {
  const holds = trial?.text.includes('90,120,45');
  return [
    read('src/duration.js'),
    shell(TRIAL),
    finish({
      summary: holds ? 'I tried 1h30m, 2h and 45m, and got 90, 120 and 45.' : `The trial gave: ${trial?.text}`,
      target_task_id: /^## (\S+:durations) /m.exec(brief)?.[1],
      validation_result_for_target: holds ? 'Validated' : 'Failed',
    }),
  ];
};

const document: Turns = () => [
  read('README.md', 'bin/hours.js'),
  { calls: [README_EDIT] },
  finish({ summary: 'The README describes 1h30m and --json.', output_references: ['README.md'] }),
];

function read(...paths: string[]): Answer {
  return { calls: paths.map((path) => ({ name: 'read', input: { path } })) };
}

function shell(command: string): Answer {
  return { calls: [{ name: 'shell', input: { command } }] };
}

function finish(result: object): Answer {
  return { calls: [{ name: 'finish', input: { status: 'Done', ...result } }] };
}

function finishIfPassed({ toolResults: [tests] }: ModelRequest, summary: string, commit_message?: string): Answer {
  const passed = /\bfail 0\b/.test(tests?.text ?? '');
  return finish(
    passed ? { summary, commit_message } : { status: 'Failed', error_message: `The tests failed:\n${tests?.text}` },
  );
}
