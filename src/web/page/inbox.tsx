import { ChevronLeft, ChevronRight, Inbox as InboxIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Question } from '../../generated/formats.ts';
import type { TaskPage } from '../protocol.ts';
import { Empty, Fold, Panel, Problems, TaskLink } from './parts.tsx';
import { useProject } from './project.ts';
import { useFetched } from './server.ts';
import { Diff, Verbatim } from './text.tsx';

export function Inbox(): JSX.Element {
  const { questions, byId } = useProject();
  // By id, so that a more urgent question never slips in under the pointer.
  const [shownId, setShownId] = useState<string>();
  const index = Math.max(
    0,
    questions.findIndex(({ id }) => id === shownId),
  );
  const question = questions[index];
  if (question?.id !== shownId) setShownId(question?.id);
  const taskId = question?.taskId;
  const task = useFetched<TaskPage>(
    'task',
    taskId === undefined ? undefined : { id: taskId },
    byId.get(taskId ?? '')?.version,
  );
  if (!question) {
    return (
      <Empty icon={InboxIcon} title="Nothing waits for you">
        <p>Questions, and plans and changes to approve, arrive here. Until then you can leave the agents to it.</p>
      </Empty>
    );
  }
  const turn = (by: number): void => setShownId(questions.at((index + by) % questions.length)?.id);
  return (
    <div class="inbox">
      <div class="row">
        <span class="hint">
          Question {index + 1} of {questions.length}
        </span>
        {questions.length > 1 && (
          <span class="row last">
            <button type="button" class="icon" aria-label="Previous question" onClick={() => turn(-1)}>
              <ChevronLeft />
            </button>
            <button type="button" class="icon" aria-label="Next question" onClick={() => turn(1)}>
              <ChevronRight />
            </button>
          </span>
        )}
      </div>
      <QuestionForm
        key={roundOf(question)}
        question={question}
        hasDiff={taskId !== undefined && (!task || Boolean(task.value?.kept_work))}
      />
      {task?.problems && <Problems problems={task.problems} />}
      {task?.value?.kept_work && (
        <Panel title="The change">
          <Diff diff={task.value.diff} note={task.value.diff_note} />
        </Panel>
      )}
    </div>
  );
}

/** A follow-up keeps its question's id, and needs an empty form. */
export function roundOf({ id, earlier = [] }: Question): string {
  return `${id} ${earlier.length}`;
}

/** Every kind of question is asked alike. The details start folded, unless the answer depends on them alone. */
export function QuestionForm({ question, hasDiff }: { question: Question; hasDiff: boolean }): JSX.Element {
  const { id, taskId, priority, details, request, earlier, options = [], free_text: freeText } = question;
  const { act } = useProject();
  const [words, setWords] = useState('');
  const [isBusy, setBusy] = useState(false);
  const takesWords = freeText || options.length === 0;
  const reply = async (label?: string): Promise<void> => {
    setBusy(true);
    await act({ type: 'answer', id, text: [label, words.trim()].filter(Boolean).join(': ') });
    setBusy(false);
  };
  return (
    <section class="panel question" aria-label="Question">
      <p class="row">
        {priority === 'P1' && <span class="tag">P1</span>}
        {taskId === undefined ? (
          <span class="hint">{request && `Your request: ${request}`}</span>
        ) : (
          <TaskLink taskId={taskId} />
        )}
        <button
          type="button"
          class="last"
          title="It returns in 30 minutes. The third time, the agent goes on with an assumption, if that is safe."
          disabled={isBusy}
          onClick={() => act({ type: 'dismiss', id })}
        >
          Dismiss
        </button>
      </p>
      <h2>{question.question}</h2>
      {details && (
        <Fold
          title="Details"
          open={earlier !== undefined || (!hasDiff && options.some(({ label }) => label === 'approve'))}
        >
          <Verbatim text={details} />
        </Fold>
      )}
      <fieldset disabled={isBusy}>
        <textarea
          aria-label="Your own words"
          placeholder={
            options.length === 0
              ? 'Your answer'
              : takesWords
                ? 'Add a note to your choice, or answer in your own words'
                : 'Add a note to your choice'
          }
          rows={2}
          value={words}
          onInput={({ currentTarget }) => setWords(currentTarget.value)}
        />
        <div class="options">
          {options.map(({ label, description }, place) => (
            <button
              key={label}
              type="button"
              class={place === 0 ? 'option first' : 'option'}
              onClick={() => reply(label)}
            >
              <strong>{label}</strong>
              <small>{description}</small>
            </button>
          ))}
          {takesWords && (options.length === 0 || words.trim() !== '') && (
            <button type="button" class="option" disabled={words.trim() === ''} onClick={() => reply()}>
              <strong>Send</strong>
              <small>Answer with your own words.</small>
            </button>
          )}
        </div>
      </fieldset>
    </section>
  );
}
