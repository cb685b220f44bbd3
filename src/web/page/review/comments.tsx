import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { headline, plural, someOf } from '../../../base/text.ts';
import { keep, kept, useKept } from '../place.ts';
import type { FileChange, Line } from './patch.ts';

/** It holds the line's text, so that it still makes sense once the diff has changed. */
interface Comment {
  place: string;
  code: string;
  text: string;
  /** The task that changed the line, and the one on whose page it was written. Both show it. */
  author: string;
  page: string;
}

export type Comments = Record<string, Comment>;

const KEY = 'comments';
const NONE: Comments = {};

export function useComments(taskId: string): Comments {
  const [all] = useKept(KEY, NONE);
  return commentsWhere(all, ({ author, page }) => author === taskId || page === taskId);
}

export function commentsWhere(comments: Comments, test: (comment: Comment) => boolean): Comments {
  return Object.fromEntries(Object.entries(comments).filter(([, comment]) => test(comment)));
}

export function placeOf({ path }: FileChange, { before, after }: Line): string {
  return after === undefined ? `${path}:${before} (removed)` : `${path}:${after}`;
}

/** The code is part of it, so that a comment never appears under another line that has taken its number. */
export function commentKey(taskId: string, file: FileChange, line: Line): string {
  return `${file.part ?? taskId} ${placeOf(file, line)} ${headline(line.text)}`;
}

export function setComment(key: string, comment: Comment): void {
  keep(KEY, { ...kept<Comments>(KEY), [key]: comment });
}

export function removeComments(...keys: string[]): void {
  keep(KEY, Object.fromEntries(Object.entries(kept<Comments>(KEY) ?? NONE).filter(([key]) => !keys.includes(key))));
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
  const written = Object.entries(useComments(taskId)).filter(([, { text }]) => text.trim() !== '');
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
              onClick={() => removeComments(key)}
            >
              <X />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
