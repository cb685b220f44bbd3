const OPENING = /^\s*---[^\S\r\n]*$/my;
const CLOSING = /^(?:---|\.\.\.)[^\S\r\n]*$/m;

/** A Markdown file's two parts. `yaml` keeps the file's offsets, and is absent if there is no front matter. */
export function splitFrontMatter(text: string): { yaml?: string; body: string } | 'unclosed' {
  OPENING.lastIndex = 0;
  if (!OPENING.test(text)) return { body: bodyOf(text) };
  const start = OPENING.lastIndex;
  const closing = CLOSING.exec(text.slice(start));
  if (closing === null) return 'unclosed';
  const end = start + closing.index;
  return { yaml: text.slice(0, end).replace('---', '   '), body: bodyOf(text.slice(end + closing[0].length)) };
}

export function bodyOf(text: string): string {
  return text.replace(/\r\n?/g, '\n').trim();
}
