import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { headline, plural, someOf } from '../../../base/text.ts';
import { keep, kept, useKept } from '../place.ts';
import type { FileChange, Line } from './patch.ts';

/** A comment on a line, by its key. It holds the line's text, so that it still makes sense once the diff has changed. */
export type Comments = Record<string, { place: string; code: string; text: string }>;

const NONE: Comments = {};

export function useComments(taskId: string): [Comments, (comments: Comments | undefined) => void] {
  return useKept(`comments ${taskId}`, NONE);
}

export function placeOf({ path }: FileChange, { before, after }: Line): string {
  return after === undefined ? `${path}:${before} (removed)` : `${path}:${after}`;
}

export function commentKey(file: FileChange, line: Line): string {
  return `${file.part ?? ''} ${placeOf(file, line)}`;
}

/** With no `comment`, this removes it. */
export function setComment(taskId: string, key: string, comment?: Comments[string]): void {
  const all = { ...kept<Comments>(`comments ${taskId}`) };
  if (comment) all[key] = comment;
  else delete all[key];
  keep(`comments ${taskId}`, all);
}

/** The user's words and their comments, as one message. */
export function withComments(words: string, comments: Comments): string {
  const written = Object.values(comments).filter(({ text }) => text.trim() !== '');
  const quoted = written.map(({ place, code, text }) => `${place}\n> ${headline(code)}\n${text.trim()}`);
  // The first line becomes a revision's title, in the list of requests and in the pull request.
  const places = someOf(
    written.map(({ place }) => place),
    2,
  );
  const lead = words.trim() || (places && `Act on my ${written.length === 1 ? 'comment' : 'comments'} on ${places}`);
  return [lead, ...quoted].join('\n\n');
}

export function PendingComments({ taskId }: { taskId: string }): JSX.Element | null {
  const written = Object.entries(useComments(taskId)[0]).filter(([, { text }]) => text.trim() !== '');
  return written.length === 0 ? null : (
    <div class="pending">
      <p class="hint">With {plural(written.length, 'comment')} on lines:</p>
      <ul>
        {written.map(([key, { place, text }]) => (
          <li key={key}>
            <code>{place}</code>
            <span>{text}</span>
            <button
              type="button"
              class="plain icon"
              aria-label={`Remove the comment on ${place}`}
              onClick={() => setComment(taskId, key)}
            >
              <X />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
