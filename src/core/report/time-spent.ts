import { duration } from '../../base/text.ts';
import type { TimedEvent } from './run-event.ts';

/** Seconds by what was waited for. Tasks that run side by side each count. */
export interface TimeSpent {
  setup: number;
  agents: number;
  checks: number;
  person: number;
}

/** Adds up the events of a task and its subtasks, given oldest first. */
export function timeSpent(events: Iterable<TimedEvent>): TimeSpent {
  const time: TimeSpent = { setup: 0, agents: 0, checks: 0, person: 0 };
  const open = new Map<string, number>();
  const close = (key: string, at: number): number => {
    const start = open.get(key) ?? at;
    open.delete(key);
    return (at - start) / 1000;
  };
  for (const event of events) {
    const at = Date.parse(event.time);
    if (event.type === 'attempt_started' && !event.adopted) open.set(`${event.taskId} ${event.attempt}`, at);
    else if (event.type === 'attempt_ended') time.agents += close(`${event.taskId} ${event.attempt}`, at);
    else if (event.type === 'question_asked') open.set(event.question.id, open.get(event.question.id) ?? at);
    else if (event.type === 'question_answered') time.person += close(event.questionId, at);
    else if (event.type === 'phase' && event.phase === 'checks') time.checks += event.seconds ?? 0;
    else if (event.type === 'phase' && event.phase === 'setup') {
      // An attempt has started when it begins to wait for its worktree.
      time.setup += event.seconds ?? 0;
      time.agents -= event.seconds ?? 0;
    }
  }
  return { ...time, agents: Math.max(0, Math.round(time.agents)), person: Math.round(time.person) };
}

/** Empty if nothing took a second. */
export function timeText({ setup, agents, checks, person }: TimeSpent): string {
  return Object.entries({ setup, agents, checks, 'waiting for you': person })
    .flatMap(([what, seconds]) => (seconds > 0 ? `${what} ${duration(seconds)}` : []))
    .join(', ');
}
