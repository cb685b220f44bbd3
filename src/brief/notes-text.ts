import { shorten } from './fit.ts';

const NOTE_BYTES = 2000;

interface Shown {
  title: string;
  text: string;
  file: string;
  date: string;
  kind?: string;
  confidence?: number;
}

export const NOTES_IN_A_BRIEF = 5;

export function notesText(notes: readonly Shown[]): string {
  const entries = notes.map(({ title, text, file, date, kind, confidence }) => {
    const facts = [date, kind, confidence !== undefined && `confidence ${confidence}`, file].filter(Boolean);
    return `## ${title}\n(${facts.join(', ')})\n${shorten(text, NOTE_BYTES)}`;
  });
  const caution =
    "These notes may bear on your work. A decision is the person's own. The rest may be out of date, and the code outranks them.";
  return entries.length === 0 ? '' : [caution, ...entries].join('\n\n');
}
