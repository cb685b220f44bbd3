import { Bot, CircleCheck, CircleX, Info, LoaderCircle, MessageSquare, Terminal, Undo2, User } from 'lucide-preact';
import type { JSX } from 'preact';
import { headline, plural } from '../../../base/text.ts';
import type { ThreadEntry } from '../../../core/engine/events.ts';
import type { Message } from '../../../generated/formats.ts';
import type { AttemptPage, PastAttempt, TaskPage } from '../../protocol.ts';
import { Fold, Problems } from '../parts.tsx';
import { useProject } from '../project.ts';
import { useFetched } from '../server.ts';
import { Output, Verbatim } from '../text.tsx';

/** The work of earlier attempts is fetched when it is unfolded. */
const OPEN_ATTEMPTS = 4;

/** Each attempt's work, in its place among the results, checks and messages. */
export function Thread({ task: { thread, attempts, progress } }: { task: TaskPage }): JSX.Element {
  const items: JSX.Element[] = [];
  const [unplaced, messages] = [[...attempts], [...(progress?.messages ?? [])]];
  const placeWork = (count: number): void => {
    for (const attempt of unplaced.splice(0, count))
      items.push(<Work key={attempt.id} attempt={attempt} open={attempts.slice(-OPEN_ATTEMPTS).includes(attempt)} />);
  };
  for (const [index, entry] of thread.entries()) {
    const at = entry.kind === 'message' ? messages.findIndex(({ text }) => text === entry.text) : -1;
    const [message] = at < 0 ? [] : messages.splice(at, 1);
    // Only a message has a time. Other entries name their attempt.
    if (message) placeWork(unplaced.filter(({ start }) => start < Date.parse(message.at)).length);
    else placeWork(unplaced.findIndex(({ number }) => number === entry.attempt) + 1);
    items.push(<Entry key={index} entry={entry} message={message} />);
  }
  placeWork(unplaced.length);
  if (items.length === 0) return <p class="hint">The agent's work appears here, with each result and check.</p>;
  return <ol class="thread">{items}</ol>;
}

function Work({ attempt: { id, number, step, mode }, open }: { attempt: PastAttempt; open: boolean }): JSX.Element {
  const { attempts, running } = useProject();
  const live = attempts.find((attempt) => attempt.id === id);
  const Icon = live && running ? LoaderCircle : mode ? Bot : Terminal;
  const title = (
    <>
      <strong>{mode ?? 'A command'}</strong>
      <span class="hint">
        {step}, attempt {number}
        {live && ', under way'}
      </span>
    </>
  );
  return (
    <li class="work" aria-label={`Attempt ${number}`}>
      <Icon class={live && running ? 'working spin' : 'quiet'} />
      <Fold title={title} open={open}>
        <Turns id={id} bytes={live?.bytes} />
      </Fold>
    </li>
  );
}

function Turns({ id, bytes }: { id: string; bytes?: number }): JSX.Element | null {
  const reply = useFetched<AttemptPage>('attempt', { id }, bytes);
  if (!reply?.ok) return reply ? <Problems problems={reply.problems} /> : null;
  return (
    <div class="turns">
      {reply.value.turns.map(({ kind, text }, index) => {
        if (kind === 'printed') return <Output key={index} text={text} />;
        if (kind === 'said')
          return (
            <p key={index} class="prose">
              {text}
            </p>
          );
        const calls = text.split('\n');
        const title = (
          <>
            {plural(calls.length, 'tool call')} <code>{headline(calls.at(-1) ?? '', 80)}</code>
          </>
        );
        return (
          <Fold key={index} title={title}>
            <pre>{calls.join('\n')}</pre>
          </Fold>
        );
      })}
    </div>
  );
}

export function Entry({
  entry,
  message,
  open,
}: {
  entry: ThreadEntry;
  message?: Message;
  open?: boolean;
}): JSX.Element {
  const { kind, step, mode, attempt, outcome, text, details, findings = [], questions = [] } = entry;
  const hasFailed = /^(fail|timeout)$/.test(outcome ?? '');
  const [Icon, tone, who] = (
    {
      result: [
        MessageSquare,
        'quiet',
        mode ? `${mode} reported` : attempt === undefined ? 'Written by hand' : 'The command ended',
      ],
      setback: [Undo2, 'asking', 'Sent back'],
      checks: [hasFailed ? CircleX : CircleCheck, hasFailed ? 'bad' : 'good', 'Checks'],
      answer: [User, 'working', 'Answered'],
      message: [User, 'working', 'You said'],
      note: [Info, 'quiet', 'Note'],
    } as const
  )[kind];
  return (
    <li class={kind}>
      <Icon class={tone} />
      <p class="row">
        <strong>{who}</strong>
        {outcome && <span class="tag">{outcome}</span>}
        {message && !message.heard && <span class="tag">not heard yet</span>}
        <span class="hint">{[step, attempt && `attempt ${attempt}`].filter(Boolean).join(', ')}</span>
      </p>
      {questions.map((question) => (
        <p key={question} class="prose hint">
          {question}
        </p>
      ))}
      {text && <p class="prose said">{text}</p>}
      {findings.map(({ severity, detail }) => (
        <p key={detail} class="prose">
          <span class="tag">{severity}</span> {detail}
        </p>
      ))}
      {details && (
        <Fold title="Details" open={open}>
          <Verbatim text={details} />
        </Fold>
      )}
    </li>
  );
}
