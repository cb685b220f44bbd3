import { findLiveProject } from '../../project/find-project.ts';
import type { Asked } from '../../project/inbox/ask.ts';
import { type FoundNote, searchKnowledge } from '../../project/knowledge.ts';
import type { Call } from '../command.ts';
import { untilInterrupted } from '../interruption.ts';
import { indent, paint, problemLines } from '../output.ts';

const SHOWN_LINES = 6;
const SHOWN_CHARACTERS = 500;
const ORIGINS = { memory: 'decided earlier', note: 'answered earlier', mode: '', nobody: '' };

export function knowledgeCommand(call: Call, query: string, flags: { limit?: number }): Promise<void> {
  return call.show(searchKnowledge(findLiveProject(call.folder), query, flags), ({ matches, problems }) => [
    ...problemLines(problems),
    matches.map(noteText).join('\n\n') ||
      (query ? 'No note matches.' : 'There are no notes yet. Any Markdown file in .state/knowledge/ is one.'),
  ]);
}

export async function askCommand(
  call: Call,
  question: string,
  { long, task = process.env.TASKBUS_TASK_ID || undefined }: { long?: boolean; task?: string },
): Promise<number> {
  const { ask } = await import('../../project/inbox/ask.ts');
  return untilInterrupted(async (signal) => {
    const asked = await ask(findLiveProject(call.folder), question, { taskId: task, long, signal });
    await call.show(asked, askedText);
    return asked.questionId === undefined ? 0 : 3;
  });
}

function askedText({ answer, sources, confidence, answered_by: by, next }: Asked): string {
  const facts = [
    answer && [`Confidence: ${confidence}`, ORIGINS[by]].filter(Boolean).join(', '),
    sources.length > 0 && `${answer ? 'Sources' : 'Notes that may help'}: ${sources.join(', ')}`,
  ].filter(Boolean);
  return [answer, facts.length > 0 && paint.dim(facts.join('\n')), next].filter(Boolean).join('\n\n');
}

function noteText({ title, text, file, date, kind, confidence }: FoundNote): string {
  const facts = [file, date, kind, confidence !== undefined && `confidence ${confidence}`].filter(Boolean);
  const lines = text.split('\n').filter((line) => line.trim() !== '' && line.replace(/^#+\s+/, '') !== title);
  const start = lines.slice(0, SHOWN_LINES).join('\n').slice(0, SHOWN_CHARACTERS).toWellFormed();
  const more = start.length < lines.join('\n').length ? ' …' : '';
  return [paint.bold(title), indent(paint.dim(facts.join('  '))), indent(start + more)].join('\n');
}
