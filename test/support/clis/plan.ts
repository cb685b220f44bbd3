import assert from 'node:assert/strict';
import { TOKENS } from './server.ts';

const subtask = (taskId, suggested_mode, dependencies) => ({
  taskId,
  description: taskId,
  suggested_mode,
  dependencies,
});
const done = (result) => JSON.stringify({ status: 'Done', ...result });

/** What the model does in each mode, turn by turn, for `carryOutPlan`. Its answers come in the shapes that models use. */
export const TURNS = {
  'workflow-coordinator': [{ text: done({ outcome: 'plan' }) }],
  'strategic-planner': [
    { write: ['planner.txt', 'A planner may not write this.\n'] },
    {
      text: `Here is the plan.\n\n\`\`\`json\n${done({
        summary: 'Code, then docs.',
        planned_subtasks: [
          subtask('TEMP:feat:greeting', 'coder-monk', []),
          subtask('TEMP:docs:guide', 'docu-crafter', ['TEMP:feat:greeting']),
        ],
      })}\n\`\`\``,
    },
  ],
  'coder-monk': [
    { write: ['hello.txt', 'Hello\n'] },
    { run: 'cat hello.txt hello.txt > twice.txt' },
    { text: `It is done.\n${done({ summary: 'Greets twice.', output_references: ['hello.txt', 'twice.txt'] })}` },
  ],
  'docu-crafter': [
    { write: ['guide.md', 'It says hello.\n'] },
    { text: done({ summary: 'Wrote the guide.', output_references: ['guide.md'] }) },
  ],
};

/** A real program also makes the closing review, which is not recorded. */
export const ALL_TURNS = { ...TURNS, 'guardian-validator': [{ text: done({ outcome: 'approved' }) }] };

/** Takes a request through triage, planning, code and docs on one runner, the real program or its recording. */
export async function carryOutPlan(project, runner, { countsTokens = true, turns = TURNS } = {}) {
  const { events, summary } = await project.exits(0, 'run', 'Greet, and write a guide', '--yes', '--json');
  assert.deepEqual(events.where({ type: 'set_back' }), []);
  assert.deepEqual(
    events.where({ type: 'triaged' }).map(({ route, decided_by }) => [route, decided_by]),
    [['plan', 'model']],
  );
  assert.deepEqual(
    events.where({ type: 'attempt_started' }).map((started) => [started.mode, started.runner]),
    ['strategic-planner', 'coder-monk', 'docu-crafter'].map((mode) => [mode, runner]),
  );
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Done', 'Done']);
  assert.deepEqual(
    ['twice.txt', 'guide.md', 'planner.txt'].map((file) => project.read(file)),
    ['Hello\nHello\n', 'It says hello.\n', undefined],
  );
  const calls = Object.values(turns).flat().length;
  if (countsTokens) assert.equal(summary.spend.tokens, calls * (TOKENS.input + TOKENS.cached + TOKENS.output));
  assert.ok(events.where({ type: 'activity' }).length > 0);
  return summary;
}
