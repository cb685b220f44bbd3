import { DURATION_EDITS, JSON_EDITS, PLAN, README_EDIT, REPAIR_EDITS } from './changes.ts';
import type { Answer } from './model-reply.ts';
import type { ModelRequest } from './model-server.ts';

/** The replies of one attempt, by turn. `request` is the latest, so only that turn's reply may depend on it. */
type Turns = (request: ModelRequest) => Answer[];

const TRIAL = `node -e "import('./src/duration.js').then((m) => console.log(['1h30m', '2h', '45m'].map(m.minutesIn).join()))"`;

export const triage: Turns = () => [finish({ outcome: 'plan', summary: 'Durations and JSON output' })];

export const plan: Turns = () => [
  { text: 'I will see how the project is laid out.', calls: [{ name: 'list', input: {} }] },
  read('bin/hours.js', 'src/duration.js', 'src/report.js'),
  finish({ summary: 'The two changes share no file, so they can be made side by side.', planned_subtasks: PLAN }),
];

/** Runs only its own new test, and so misses that it broke an old one. */
export const readDurations: Turns = (request) => [
  read('src/duration.js'),
  { text: 'Hours, then optional minutes.', calls: DURATION_EDITS },
  shell('node --test test/mixed-duration.test.js'),
  finishIfPassed(request, 'Durations such as 1h30m are read, and my new test passes.'),
];

export const repairDurations: Turns = (request) => [
  read('src/duration.js', 'test/duration.test.js'),
  { text: 'My pattern demands hours, so 45m broke. Both parts must be optional.', calls: REPAIR_EDITS },
  shell('node --test'),
  finishIfPassed(request, 'I had broken 45m. Either part may now stand alone.'),
];

export const addJsonFlag: Turns = (request) => [
  read('bin/hours.js', 'src/report.js'),
  { text: 'A second formatter, and a flag that picks it.', calls: JSON_EDITS },
  shell('node --test test/json.test.js'),
  finishIfPassed(request, '--json prints the minutes by project.'),
];

export const validate: Turns = ({ brief, toolResults: [trial] }) => {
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

export const document: Turns = () => [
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

function finishIfPassed({ toolResults: [tests] }: ModelRequest, summary: string): Answer {
  const passed = /\bfail 0\b/.test(tests?.text ?? '');
  return finish(passed ? { summary } : { status: 'Failed', error_message: `The tests failed:\n${tests?.text}` });
}
