import type { Task } from '../../generated/formats.ts';

export const TASK_TRAILER = 'Taskbus-Task';
export const UNDO_TRAILER = 'Taskbus-Undo';

const LONGEST_SUBJECT = 64;
const LONGEST_BODY = 4000;

/** Fills in the template, then appends the summary (unless the template includes it) and the trailer. */
export function commitMessage(template: string, task: Task, about: { mode?: string; summary?: string }): string {
  // Text from an agent must not pass for one of taskbus's trailers.
  const summary = (about.summary ?? '')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(/^(?=Taskbus-)/gim, '> ')
    .slice(0, LONGEST_BODY)
    .trim();
  const [, type = 'chore', idSubject = task.taskId] = /^[^:#]+[:#]([^:#]+)[:#](.+)$/.exec(task.taskId) ?? [];
  const description = task.description?.trim() || task.delegation_details?.description?.trim();
  const values = new Map([
    ['type', type],
    ['subject', subjectOf(description || idSubject.replaceAll('_', ' '))],
    ['summary', summary],
    ['task', task.taskId],
    ['mode', about.mode ?? ''],
  ]);
  const filled = template.replace(/\{(\w+)\}/g, (whole, name: string) => values.get(name) ?? whole).trim();
  const body = template.includes('{summary}') ? '' : summary;
  return `${[filled || values.get('subject'), body, `${TASK_TRAILER}: ${task.taskId}`].filter(Boolean).join('\n\n')}\n`;
}

/** The first line, cut at a word, with no capital and no full stop, as Conventional Commits linters want it. */
function subjectOf(description: string): string {
  const line = (description.split('\n')[0] ?? '').replace(/[\s\p{Cc}]+/gu, ' ');
  const letters = [...line];
  const cut = letters.slice(0, LONGEST_SUBJECT + 1).join('');
  const short = letters.length > LONGEST_SUBJECT ? cut.replace(/ \S*$/, '') : line;
  return short.replace(/[ .,;:]+$/, '').replace(/^\p{Lu}(?=\p{Ll}*( |$))/u, (capital) => capital.toLowerCase());
}
