import { Clock } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Change } from '../../generated/formats.ts';
import type { OpenQuestion, TaskPage } from '../protocol.ts';
import { ActionButton, Fold, Message, TaskLink } from './parts.tsx';
import { useProject } from './project.ts';
import { Diff, Verbatim } from './text.tsx';

/** A follow-up keeps its question's id, and needs an empty form. */
export function roundOf({ id, earlier = [] }: OpenQuestion): string {
  return `${id} ${earlier.length}`;
}

/** Plain words above. The details start folded, unless the answer depends on them alone. */
export function QuestionForm({ question, work }: { question: OpenQuestion; work?: TaskPage }): JSX.Element {
  const { id, kind, taskId = question.asked_by, priority, details, request, options = [], earlier = [] } = question;
  const changing = options.filter((_option, index) => question.effects[index]?.length);
  const diff = work?.kept_work && <Diff diff={work.diff} note={work.diff_note} />;
  return (
    <section class="panel question" aria-label="Question">
      <div class="row">
        {priority === 'P1' && <span class="tag">P1</span>}
        {kind === 'proposal' && <span class="tag">Proposal</span>}
        {taskId !== undefined && <TaskLink taskId={taskId} />}
        {request && <span class="hint">Your request: {request}</span>}
        <ActionButton icon={Clock} kind="plain last" action={{ type: 'dismiss', id }}>
          Dismiss
        </ActionButton>
      </div>
      <h2>
        <Message text={question.question} />
      </h2>
      <div>
        {earlier.map((exchange, index) => (
          <p key={index} class="prose hint">
            To “{exchange.question}” you said: {exchange.answer}
          </p>
        ))}
        {details && (
          <Fold
            title="Details"
            open={kind === 'plan' || earlier.length > 0 || (kind === 'change' && work !== undefined && !diff)}
          >
            <Verbatim text={details} />
          </Fold>
        )}
        {changing.length > 0 && (
          <Fold title="The changes in full">
            {changing.map(({ label, change = {} }) => (
              <WholeChange key={label} label={label} change={change} />
            ))}
          </Fold>
        )}
        {diff && (kind === 'change' ? diff : <Fold title="Its work so far">{diff}</Fold>)}
      </div>
      <Choices question={question} />
    </section>
  );
}

/** What an option does is shown from the change that it carries, and not only in the proposer's words. */
function Choices({
  question: { id, kind, options = [], effects, free_text: freeText },
}: {
  question: OpenQuestion;
}): JSX.Element {
  const { act } = useProject();
  const [words, setWords] = useState('');
  const [isBusy, setBusy] = useState(false);
  const isOpenEnded = options.length === 0;
  const reply = async (label?: string): Promise<void> => {
    setBusy(true);
    await act({ type: 'answer', id, text: [label, words.trim()].filter(Boolean).join(': ') });
    setBusy(false);
  };
  return (
    <fieldset disabled={isBusy}>
      {(kind !== 'proposal' || isOpenEnded) && (
        <textarea
          aria-label="Your own words"
          placeholder={
            isOpenEnded
              ? 'Your answer'
              : freeText
                ? 'Answer in your own words, or add a note to your choice'
                : 'Add a note to your choice'
          }
          rows={2}
          value={words}
          onInput={({ currentTarget }) => setWords(currentTarget.value)}
        />
      )}
      <div class="options">
        {options.map(({ label, description, change }, index) => (
          <button
            key={label}
            type="button"
            class={label === 'approve' ? 'option first' : 'option'}
            onClick={() => reply(label)}
          >
            <strong>{label}</strong>
            <small>{description}</small>
            {change && <span class="effects">{effects[index]?.join('\n')}</span>}
          </button>
        ))}
        {(isOpenEnded || (freeText && words.trim() !== '')) && (
          <button type="button" class="option first" disabled={words.trim() === ''} onClick={() => reply()}>
            <strong>Send</strong>
            <small>Answer with your own words.</small>
          </button>
        )}
      </div>
    </fieldset>
  );
}

function WholeChange({ label, change }: { label: string; change: Change }): JSX.Element {
  const { write_files: files = [], ...edits } = change;
  return (
    <div class="files">
      <p class="hint">With “{label}”:</p>
      {Object.keys(edits).length > 0 && <pre>{JSON.stringify(edits, null, 2)}</pre>}
      {files.map(({ path, content }) => (
        <div key={path}>
          <code>{path}</code>
          {content === undefined ? ' is deleted.' : <pre>{content}</pre>}
        </div>
      ))}
    </div>
  );
}
