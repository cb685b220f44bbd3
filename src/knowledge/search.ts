import MiniSearch from 'minisearch';
import { kindOf } from './note.ts';
import type { Note } from './notes.ts';
import { termsOf } from './terms.ts';

const MOST_QUERY_TERMS = 200;
const MOST_INDEXED_CHARACTERS = 100_000;
/** A note from today scores 1.5 times as much as a very old one, and that bonus halves in this time. */
const HALF_LIFE_MS = 90 * 24 * 3600 * 1000;

export interface Search {
  limit: number;
  /** The kinds to find, or all if absent. A note with no kind always matches. */
  kinds?: readonly string[];
  /** The user typed the query, so prefixes and typos match too. */
  typed?: boolean;
}

let latest: { notes: readonly Note[]; index: MiniSearch } | undefined;

/** The most relevant notes, the newer preferred. One that shares no term with the query is never among them. */
export function searchNotes(notes: readonly Note[], query: string, { limit, kinds, typed }: Search): Note[] {
  const wanted = kinds?.map(kindOf);
  const terms = [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS);
  const now = Date.now();
  const weightOf = ({ kind, date }: Note): number =>
    wanted && kind !== undefined && !wanted.includes(kind)
      ? 0
      : 1 + 0.5 * 2 ** (-Math.max(0, now - Date.parse(date)) / HALF_LIFE_MS);
  const weights = notes.map(weightOf);
  return indexOf(notes)
    .search(query, {
      tokenize: () => terms,
      boost: { title: 2 },
      boostDocument: (id: number) => weights[id] ?? 0,
      filter: ({ id }) => weights[id] !== 0,
      prefix: (term) => typed === true && term.length > 2,
      fuzzy: (term) => typed === true && term.length > 4 && 1,
    })
    .slice(0, limit)
    .flatMap(({ id }) => notes[id] ?? []);
}

function indexOf(notes: readonly Note[]): MiniSearch {
  if (latest?.notes.length === notes.length && latest.notes.every((note, at) => note === notes[at]))
    return latest.index;
  const index = new MiniSearch({ fields: ['title', 'text', 'theme'], tokenize: termsOf, processTerm: (term) => term });
  index.addAll(
    notes.map(({ title, question, text, name }, id) => ({
      id,
      title: question === undefined || question === title ? title : `${title} ${question}`,
      text: text.slice(0, MOST_INDEXED_CHARACTERS),
      theme: name.split('/').slice(0, -1).join(' '),
    })),
  );
  latest = { notes, index };
  return index;
}
