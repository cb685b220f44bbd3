import { Clock } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../base/text.ts';
import { isClosed } from '../../core/plan/statuses.ts';
import type { Change } from '../../generated/formats.ts';
import type { Action, OpenQuestion, TaskPage } from '../protocol.ts';
import { sendDraft, useDraft } from './drafts.ts';
import { ActionButton, Fold, isSecondClick, isSubmitKey, Message, TaskLink } from './parts.tsx';
import { PlanEditor } from './plan-editor.tsx';
import { dismissalOf, subtasksOf, useProject } from './project.ts';
import { PendingComments, removeComments, useComments, withComments } from './review/comments.tsx';
import { Review } from './review/review.tsx';
import { Verbatim } from './text.tsx';

export function isApproval({ options = [] }: OpenQuestion): boolean {
  return options.some(({ label }) => label === 'approve');
}

/** Whether the question is about a change, which is then shown whole. */
export function showsReview(question: OpenQuestion, work: TaskPage | undefined): boolean {
  const approvesWork = question.kind === 'change' || (question.kind === 'step' && isApproval(question));
  return approvesWork && work?.kept_work !== undefined;
}

/** Plain words above. The details start folded, unless they are what is being approved. */
export function QuestionForm({ question, work }: { question: OpenQuestion; work?: TaskPage }): JSX.Element {
  const { id, kind, taskId = question.asked_by, priority, details, request, options = [], earlier = [] } = question;
  const changing = options.filter((_option, index) => question.effects[index]?.length);
  const dismissal = dismissalOf(useProject(), question);
  const plan = kind === 'plan' || kind === 'untrusted' ? work?.plan : undefined;
  const isReview = showsReview(question, work);
  // The details of a plan end with its outline, and those of a change with its list of files. The page shows both itself.
  const isRepeated = (kind === 'plan' && plan !== undefined) || (kind === 'change' && isReview);
  const paragraphs = details?.trimEnd().split('\n\n') ?? [];
  const lead = (plan || / files? changed/.test(paragraphs.at(-1) ?? '') ? paragraphs.slice(0, -1) : paragraphs).join(
    '\n\n',
  );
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
      <div class="matter">
        {earlier.map((exchange, index) => (
          <p key={index} class="prose hint">
            To “{exchange.question}” you said: {exchange.answer}
          </p>
        ))}
        {details && !isRepeated && (
          <Fold title="Details" open={earlier.length > 0 || isApproval(question)}>
            <Verbatim text={details} />
          </Fold>
        )}
        {kind === 'plan' && plan && lead && <p class="prose">{lead}</p>}
        {plan && <PlanEditor plan={plan} />}
        {changing.length > 0 && (
          <Fold title="The changes in full">
            {changing.map(({ label, change = {} }) => (
              <WholeChange key={label} label={label} change={change} />
            ))}
          </Fold>
        )}
        {work && isReview && <Review task={work} pendingProof={kind === 'change' ? lead : undefined} />}
        {work?.kept_work && !isReview && (
          <Fold title="Its work so far">
            <Review task={work} />
          </Fold>
        )}
      </div>
      <Choices question={question} />
    </section>
  );
}

/** What an option does is shown from the change that it carries, and not only in the proposer's words. */
function Choices({ question }: { question: OpenQuestion }): JSX.Element {
  const { id, kind, taskId = '', options = [], effects, free_text: freeText, earlier = [] } = question;
  const project = useProject();
  const [typed, setTyped] = useDraft(question);
  const comments = useComments(kind === 'proposal' ? '' : taskId);
  const [isBusy, setBusy] = useState(false);
  const words = withComments(typed, comments);
  const round = String(earlier.length);
  const isOpenEnded = options.length === 0;
  const decides = kind === 'plan' || kind === 'change' || kind === 'untrusted';
  const takesWords = (isOpenEnded || freeText) && words !== '';
  const perform = async (event: UIEvent, action: Action): Promise<void> => {
    if (isSecondClick(event)) return;
    setBusy(true);
    if (await sendDraft(question, () => project.act(action))) removeComments(...Object.keys(comments));
    setBusy(false);
  };
  const reply = (event: UIEvent, label?: string): Promise<void> =>
    perform(event, { type: 'answer', id, round, text: [label, words].filter(Boolean).join(': ') });
  const decide = (event: UIEvent, choice: string): Promise<void> =>
    perform(event, { type: 'decide', id, round, choice, note: words });
  return (
    <fieldset disabled={isBusy}>
      {kind !== 'proposal' && <PendingComments taskId={taskId} />}
      {(kind !== 'proposal' || isOpenEnded) && (
        <textarea
          aria-label="Your own words"
          placeholder={
            decides
              ? 'Say what is to change, or add a note to your approval'
              : isOpenEnded
                ? 'Your answer'
                : freeText
                  ? 'Answer in your own words, or add a note to your choice'
                  : 'Add a note to your choice'
          }
          rows={2}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={(event) => isSubmitKey(event) && takesWords && !decides && reply(event)}
        />
      )}
      {decides ? (
        <Decisions question={question} hasNote={words !== ''} decide={decide} />
      ) : (
        <div class={effects.flat().length > 0 ? 'options stacked' : 'options'}>
          {options.map(({ label, description, change }, index) => (
            <button
              key={label}
              type="button"
              class={label === 'approve' ? 'option first' : 'option'}
              onClick={(click) => reply(click, label)}
            >
              <strong>{label}</strong>
              <small>{label === 'cancel' ? cancelText(subtasksOf(project, taskId), description) : description}</small>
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
      )}
    </fieldset>
  );
}

interface DecisionsProps {
  question: OpenQuestion;
  hasNote: boolean;
  decide(click: UIEvent, choice: string): void;
}

/** An approval has three choices, and a note never turns one into another. */
function Decisions({ question: { kind, taskId = '', options = [] }, hasNote, decide }: DecisionsProps): JSX.Element {
  const project = useProject();
  const subtasks = subtasksOf(project, taskId);
  const waiting = [...project.byId.values()].filter((task) => !isClosed(task) && task.dependencies.includes(taskId));
  const isPlan = kind === 'plan' || (kind === 'untrusted' && subtasks.length > 0);
  const offered = options.find(({ label }) => label === 'approve')?.description;
  const approval = isPlan ? 'Carry it out.' : kind === 'change' ? offered : 'Let an agent work on it.';
  const withNote =
    kind === 'change' ? 'Its agent hears your note before it lands.' : 'Go on. The agents get your note.';
  const goesBack = isPlan ? 'It is planned again' : 'The work goes back';
  const hasWords = hasNote || options.some(({ label }) => label === 'change');
  return (
    <div class="options">
      <button
        type="button"
        class={kind === 'untrusted' ? 'option' : 'option first'}
        onClick={(click) => decide(click, 'approve')}
      >
        <strong>Approve</strong>
        <small>{hasNote ? withNote : approval}</small>
      </button>
      {(isPlan || kind === 'change') && (
        <button type="button" class="option" disabled={!hasWords} onClick={(click) => decide(click, 'change')}>
          <strong>Ask for changes</strong>
          <small>{hasWords ? `${goesBack}, with your words.` : 'First say what is to change.'}</small>
        </button>
      )}
      <button type="button" class="option" onClick={(click) => decide(click, 'cancel')}>
        <strong>Cancel</strong>
        <small>
          {cancelText(subtasks, 'Give the task up.')}
          {waiting.length > 0 && ` That leaves ${plural(waiting.length, 'task')} stuck behind it.`}
        </small>
      </button>
    </div>
  );
}

function cancelText(subtasks: ReturnType<typeof subtasksOf>, alone: string | undefined): string | undefined {
  const open = subtasks.filter((task) => !isClosed(task)).length;
  return open > 0 ? `Give it up, with its ${plural(open, 'open subtask')}.` : alone;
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
