import { duration, headline, oneLine, plural } from '../../base/text.ts';
import type { RunEvent } from '../../core/report/run-event.ts';
import { dollars } from '../../core/report/spend.ts';
import { indent, mark, paint } from '../output.ts';

const MOST_DIFF_LINES = 30;
const WORTH_TELLING_SECONDS = 5;
/** It is printed as a message. */
const NOTE_ON_APPROVAL = /(?<=^approve): .*/s;

/** The line for an event as a run goes, or undefined if another event says it better. */
export function eventText(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'run_started':
      return paint.dim(
        `Working ${event.in_place ? 'in place' : 'in git worktrees'}, ${plural(event.jobs, 'job')} at a time, with a budget of ${dollars({ cost_usd: event.budget_usd })}.`,
      );
    case 'triaged':
      if (event.decided_by === 'person') return undefined;
      return event.decided_by === 'model'
        ? `Route: ${event.route}`
        : `Route: ${event.route}, chosen by keyword rules because triage failed: ${event.reason}`;
    case 'task_added':
      return `${paint.dim('+')} ${event.taskId}  ${paint.dim(headline(event.description, 80))}`;
    case 'task_removed':
      return `${paint.dim('–')} ${event.taskId}  ${event.reason}`;
    case 'status_changed': {
      const isPassage = event.to === 'In Progress' || event.to === 'Implemented' || event.to === 'Blocked';
      if (isPassage && event.by === 'coordinator') return undefined;
      const why = event.reason ?? (event.by === 'person' ? 'set by hand' : undefined);
      return `${mark(event.to)} ${event.taskId}  ${event.to}${why ? `  ${paint.dim(why)}` : ''}`;
    }
    case 'priority_changed':
      return `  ${event.taskId}  ${paint.dim(`priority ${event.from} → ${event.to}`)}`;
    case 'attempt_started': {
      const who = event.command === undefined ? (event.mode ?? event.step) : `$ ${headline(event.command, 60)}`;
      const facts = [
        event.step !== 'work' && event.step,
        event.tier,
        event.again && `attempt ${event.attempt}`,
        event.holder !== undefined && `claimed by ${event.holder}`,
        event.adopted && 'adopted from an earlier run',
      ].filter(Boolean);
      return `${mark('In Progress')} ${event.taskId}  ${who}${facts.length > 0 ? paint.dim(` (${facts.join(', ')})`) : ''}`;
    }
    case 'attempt_ended': {
      const said = [event.outcome, event.summary && headline(event.summary, 160)].filter(Boolean).join(': ');
      return said === '' || event.status === 'Failed' || event.status === 'Error'
        ? undefined
        : `  ${event.taskId}  ${paint.dim(said)}`;
    }
    case 'set_back':
      return `${paint.yellow('↻')} ${event.taskId}  ${headline(event.reason, 300)} ${paint.dim(`→ ${event.next}`)}`;
    case 'message':
      return `${paint.cyan('»')} ${event.taskId}  ${headline(oneLine(event.text), 300)}`;
    case 'found':
      return `${paint.yellow('!')} ${event.taskId}  ${paint.yellow(`${event.severity}:`)} ${event.detail}`;
    case 'checked':
      return `  ${event.taskId}  ${(event.outcome === 'fail' || event.outcome === 'timeout' ? paint.yellow : paint.dim)(event.reason)}`;
    case 'question_asked':
      return `${mark('Blocked')} ${event.taskId ?? (event.question.kind === 'request' ? 'Your request' : event.question.id)}  ${headline(event.question.question)}`;
    case 'question_answered':
      return `  ${event.taskId ?? event.questionId}  ${paint.dim(`${event.by === 'person' ? 'answered' : 'answered for you'}: ${headline(event.answer.replace(NOTE_ON_APPROVAL, ''))}`)}`;
    case 'paused':
      return `${paint.yellow('Paused.')} ${event.reason}${event.resumes ? '\nThe run goes on by itself once that has cleared.' : ''}`;
    case 'phase': {
      const what = {
        triage: 'Triage',
        setup: 'Setup',
        base: `The check "${event.name}" on the unchanged code`,
        checks: 'Checking',
      }[event.phase];
      if (event.seconds === undefined) return paint.dim(`${what}…`);
      return event.seconds < WORTH_TELLING_SECONDS
        ? undefined
        : paint.dim(
            `${event.taskId === undefined ? '' : `  ${event.taskId}  `}${what} took ${duration(event.seconds)}.`,
          );
    }
    case 'resumed':
      return 'Going on.';
    case 'notice':
      return `${paint.yellow('!')} ${event.taskId === undefined ? '' : `${event.taskId}  `}${event.text.replaceAll('\n', '\n  ')}`;
    case 'edit': {
      const lines = event.diff.split('\n');
      const shown = [...lines.slice(0, MOST_DIFF_LINES), ...(lines.length > MOST_DIFF_LINES ? ['…'] : [])];
      return `  ${paint.bold(event.path)}\n${indent(diffText(shown.join('\n')), '    ')}`;
    }
    case 'spent':
    case 'activity':
    case 'checking':
    case 'progress':
    case 'run_ended':
      return undefined;
  }
}

export function diffText(diff: string): string {
  return diff.replace(/^\+.*/gm, (line) => paint.green(line)).replace(/^-.*/gm, (line) => paint.red(line));
}
