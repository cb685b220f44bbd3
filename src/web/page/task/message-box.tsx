import { LoaderCircle, SendHorizontal } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isClosed, isDone, isFailed } from '../../../core/plan/statuses.ts';
import type { TaskPage } from '../../protocol.ts';
import { isSubmitKey } from '../parts.tsx';
import { useKept } from '../place.ts';
import { useProject } from '../project.ts';
import { commentsWhere, PendingComments, removeComments, useComments, withComments } from '../review/comments.tsx';

const WORDS = {
  tell: ['Send', 'Tell the agent something', 'The work does not land until its agent has heard this.'],
  revise: ['Revise', 'Say what should be different', 'It has landed, so this is a new request that follows it up.'],
  retry: ['Retry with this', 'Say what to do differently', 'The task runs again, with your words.'],
};

/** What the user says goes the way that the task's state allows, together with their comments on its lines. */
export function MessageBox({ task }: { task: TaskPage }): JSX.Element | null {
  const { taskId: id } = task;
  const { act, running, byId } = useProject();
  const [typed, setTyped] = useKept(`message ${id}`, '');
  const comments = useComments(id);
  const [isBusy, setBusy] = useState(false);
  const type = isDone(task) ? 'revise' : isClosed(task) || isFailed(task) ? 'retry' : 'tell';
  if (task.archived && type !== 'revise') return null;
  const [submit, placeholder, hint] = WORDS[type];
  const text = withComments(typed, comments);
  // No agent is left to hear a comment on a subtask that has landed, so that one asks for a revision.
  const hasLanded = (author: string): boolean => {
    const card = byId.get(author);
    return type === 'tell' && card !== undefined && isDone(card);
  };
  const written = commentsWhere(comments, (comment) => comment.text.trim() !== '');
  const landed = new Set(
    Object.values(written)
      .map(({ author }) => author)
      .filter(hasLanded),
  );
  const rest = commentsWhere(written, ({ author }) => !landed.has(author));
  const send = async (): Promise<boolean> => {
    const isAllLanded = landed.size > 0 && Object.keys(rest).length === 0;
    for (const one of landed) {
      const its = commentsWhere(written, ({ author }) => author === one);
      if (!(await act({ type: 'revise', id: one, text: withComments(isAllLanded ? typed : '', its) }))) return false;
      removeComments(...Object.keys(its));
    }
    return isAllLanded || act({ type, id, text: withComments(typed, rest) });
  };
  const post = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy || text === '') return;
    setBusy(true);
    if (await send()) {
      setTyped(undefined);
      removeComments(...Object.keys(comments));
    }
    setBusy(false);
  };
  return (
    <form class="message-box" onSubmit={post} onKeyDown={(event) => isSubmitKey(event) && post(event)}>
      <PendingComments taskId={id} />
      <textarea
        aria-label="Message"
        placeholder={placeholder}
        rows={2}
        readOnly={isBusy}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="row">
        <span class="hint">
          {landed.size > 0 ? 'Comments on work that has landed become a revision of it.' : hint}{' '}
          {type === 'revise' && !running && 'It starts a run.'}
        </span>
        <button type="submit" class="primary last" disabled={text === ''}>
          {isBusy ? <LoaderCircle class="spin" /> : <SendHorizontal />} {submit}
        </button>
      </div>
    </form>
  );
}
