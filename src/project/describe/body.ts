import { digestOf } from '../../base/digest.ts';
import type { Description, Part } from './branch.ts';

// Each part of a pull request's body stands between two comments, with a digest of its text. So a later version replaces
// the parts that nobody has edited, and nothing else.

const HEADINGS: Record<Part, { title?: string; matches?: RegExp }> = {
  what: { title: 'What and why', matches: /summary|descri|what|overview|solution|changes\b/i },
  why: { matches: /problem|motivation|\bwhy\b|purpose|context|background/i },
  proof: { title: 'How it was proven', matches: /\btest|verif|validat|\bQA\b/i },
  notes: { title: 'For the reviewer', matches: /\bnotes?\b|reviewer|additional|other information/i },
  details: {},
};
const PARTS = Object.keys(HEADINGS) as Part[];
/** A comment that says what to write under a heading. One of a single word is some bot's marker. */
const INSTRUCTIONS = /^<!--(?!\s*\S*?\s*-->)[\s\S]*?-->[ \t]*\n*/gm;
/** Bullets that are there to be filled in. */
const BLANKS = /^[*-][ \t]*$\n?/gm;
/** A line that leads in to such bullets does the work of a heading. */
const LEAD_IN = /^[^\s<].*:(?=\s*\n[*-][ \t]*$)/m;
const HEADING = new RegExp(`^#{1,6} [^<\\n]*|^\\*\\*[^*\\n]+\\*\\*:?[ \\t]*$|${LEAD_IN.source}`, 'm');
const NOT_TEXT = /<!--[\s\S]*?-->|^(```|~~~)[\s\S]*?^\1/;
/** A checklist is for the person to tick, whatever its heading says. */
const NOT_FOR_PROSE = /checklist|types? of|kind of|changelog|release note|breaking/i;

/** The body of a new pull request, in the repository's template if it has one. */
export function newBody({ parts, template = '' }: Description): string {
  const sections = sectionsOf(template);
  const homes = new Map<Part, number>();
  for (const part of ['proof', 'notes', 'what', 'why'] as const) {
    const index = sections.findIndex((section, at) => fits(part, section) && ![...homes.values()].includes(at));
    if (index >= 0 && (parts[part] || part === 'why')) homes.set(part, index);
  }
  // These two share a heading where the template has only one for them.
  const shared = homes.get('what') ?? homes.get('why');
  if (shared !== undefined) for (const part of ['what', 'why'] as const) homes.set(part, homes.get(part) ?? shared);

  const blocks = (wanted: readonly Part[], index?: number): string[] =>
    wanted.filter((part) => homes.get(part) === index).map((part) => marked(part, parts[part], index === undefined));
  const filled = sections.flatMap((section, index) => {
    const own = blocks(PARTS, index);
    return [(own.length > 0 ? section.replace(INSTRUCTIONS, '').replace(BLANKS, '') : section).trim(), ...own];
  });
  return `${[...blocks(['what', 'why']), ...filled, ...blocks(['proof', 'notes', 'details'])].filter(Boolean).join('\n\n')}\n`;
}

/** Splits the template before each heading. A `#` in a comment or a block of code starts none. */
function sectionsOf(template: string): string[] {
  const found = template.matchAll(new RegExp(`${NOT_TEXT.source}|(${HEADING.source})`, 'gm'));
  const starts = [0, ...[...found].flatMap((match) => (match[2] ? match.index : []))];
  return starts.map((start, index) => template.slice(start, starts[index + 1]));
}

function fits(part: Part, section: string): boolean {
  const found = HEADING.exec(section);
  const heading = found?.index === 0 ? found[0] : '';
  return HEADINGS[part].matches?.test(heading) === true && !NOT_FOR_PROSE.test(heading);
}

/** The body of a pull request that exists. One that a person wrote gets the parts below their own text. */
export function updatedBody(existing: string, description: Description): string {
  const body = existing.replaceAll('\r\n', '\n');
  if (body.trim() === '') return newBody(description);
  if (!PARTS.some((part) => pattern(part).test(body)))
    return `${body.trimEnd()}\n\n${newBody({ ...description, template: undefined })}`;
  return PARTS.reduce(
    (text, part) =>
      text.replace(pattern(part), (whole, digest: string, inner: string) =>
        digest === digestOf(inner.trim())
          ? marked(part, description.parts[part], inner.trim() === '' || inner.trim().startsWith('## '))
          : whole,
      ),
    body,
  );
}

/** Whether both say the same to a reader. */
export function isSameBody(one: string, other: string): boolean {
  return one.replaceAll('\r\n', '\n').trim() === other.trim();
}

function marked(part: Part, markdown: string, withHeading: boolean): string {
  const { title } = HEADINGS[part];
  const inner = (markdown && title && withHeading ? `## ${title}\n\n${markdown}` : markdown).trim();
  return [`<!-- taskbus:${part} ${digestOf(inner)} -->`, inner, `<!-- /taskbus:${part} -->`]
    .filter(Boolean)
    .join('\n\n');
}

function pattern(part: Part): RegExp {
  return new RegExp(`<!-- taskbus:${part} (\\w+) -->([\\s\\S]*?)<!-- /taskbus:${part} -->`);
}

/** For a terminal, and for pasting into another host's form. */
export function withoutMarks(body: string): string {
  return body.replace(/<!-- \/?taskbus:.*? -->\n*/g, '').trim();
}
