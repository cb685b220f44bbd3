import { Clock } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Change } from '../../generated/formats.ts';
import type { OpenQuestion, TaskPage } from '../protocol.ts';
import { ActionButton, Fold, isSecondClick, isSubmitKey, Message, TaskLink } from './parts.tsx';
import { dismissalOf, useProject } from './project.ts';
import { Diff, Verbatim } from './text.tsx';

/** What was typed and not yet sent, by round. It outlasts a look at another question or view. */
const drafts = new Map<string, string>();

export function isApproval({ options = [] }: OpenQuestion): boolean {
  return options.some(({ label }) => label === 'approve');
}

/** A follow-up keeps its question's id, and needs an empty form. */
export function roundOf({ id, earlier = [] }: OpenQuestion): string {
  return `${id} ${earlier.length}`;
}

/** Plain words above. The details start folded, unless they are what is being approved. */
export function QuestionForm({ question, work }: { question: OpenQuestion; work?: TaskPage }): JSX.Element {
  const { id, kind, taskId = question.asked_by, priority, details, request, options = [], earlier = [] } = question;
  const changing = options.filter((_option, index) => question.effects[index]?.length);
  const diff = work?.kept_work && <Diff diff={work.diff} note={work.diff_note} />;
  const dismissal = dismissalOf(useProject(), question);
  const approvesWork = kind === 'change' || (kind === 'step' && isApproval(question));
  return (
    <section class="panel question" aria-label="Question">
      <div class="row">
        {priority === 'P1' && <span class="tag">P1</span>}
        {kind === 'proposal' && <span class="tag">Proposal</span>}
        {kind === 'untrusted' && <span class="tag asking">Untrusted text</span>}
        {taskId !== undefined && <TaskLink taskId={taskId} />}
        {request && <span class="hint">Your request: {request}</span>}
        {dismissal ? (
          <span class="hint last dismissal">{dismissal}</span>
        ) : (
          <ActionButton icon={Clock} kind="plain last" action={{ type: 'dismiss', id }}>
            Dismiss
          </ActionButton>
        )}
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
          <Fold title="Details" open={earlier.length > 0 || (isApproval(question) && !(kind === 'change' && diff))}>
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
        {diff && (approvesWork ? diff : <Fold title="Its work so far">{diff}</Fold>)}
      </div>
      <Choices question={question} />
    </section>
  );
}

/** What an option does is shown from the change that it carries, and not only in the proposer's words. */
function Choices({ question }: { question: OpenQuestion }): JSX.Element {
  const { id, kind, options = [], effects, free_text: freeText } = question;
  const round = roundOf(question);
  const { act } = useProject();
  const [words, setWords] = useState(drafts.get(round) ?? '');
  const [isBusy, setBusy] = useState(false);
  const isOpenEnded = options.length === 0;
  const type = (text: string): void => {
    drafts.set(round, text);
    setWords(text);
  };
  const takesWords = (isOpenEnded || freeText) && words.trim() !== '';
  const reply = async (event: UIEvent, label?: string): Promise<void> => {
    if (isSecondClick(event)) return;
    setBusy(true);
    if (await act({ type: 'answer', id, text: [label, words.trim()].filter(Boolean).join(': ') })) drafts.delete(round);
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
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onKeyDown={(event) => isSubmitKey(event) && takesWords && reply(event)}
        />
      )}
      <div class={effects.flat().length > 0 ? 'options stacked' : 'options'}>
        {options.map(({ label, description, change }, index) => (
          <button
            key={label}
            type="button"
            class={label === 'approve' && kind !== 'untrusted' ? 'option first' : 'option'}
            onClick={(click) => reply(click, label)}
          >
            <strong>{label}</strong>
            <small>{description}</small>
            {change && <span class="effects">{effects[index]?.join('\n')}</span>}
          </button>
        ))}
        {(isOpenEnded || takesWords) && (
          <button type="button" class="option first" disabled={!takesWords} onClick={(click) => reply(click)}>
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
