const STOP_WORDS = new Set(
  `a an and are as at be by can could did do does for from has have how i if in is it its me my of on or our s shall
  should so that the their then there these this to us use used using was we were what when where which who why will
  with would you your`.split(/\s+/),
);
/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+/gu;

/** Splits a text into search terms, without stop words, case, accents and common English endings. */
export function termsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return (plain.match(WORD) ?? [])
    .flatMap((word) => (/\p{Ll}\p{Lu}/u.test(word) ? [word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)] : word))
    .map((word) => word.toLowerCase())
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemOf);
}

/** From 0, with no term in common, to 1. */
export function similarity(a: string, b: string): number {
  const [first, second] = [new Set(termsOf(a)), new Set(termsOf(b))];
  const shared = [...first].filter((term) => second.has(term)).length;
  return shared === 0 ? 0 : (2 * shared) / (first.size + second.size);
}

/** The share of the shorter text's terms that the other has too. */
export function overlap(a: string, b: string): number {
  const [first, second] = [new Set(termsOf(a)), new Set(termsOf(b))];
  const shared = [...first].filter((term) => second.has(term)).length;
  return shared === 0 ? 0 : shared / Math.min(first.size, second.size);
}

/** Equal but for case, spacing and the closing punctuation. Every other sign counts: C++ is not C#. */
export function isSameText(a: string, b: string): boolean {
  return plainOf(a) === plainOf(b);
}

function plainOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/ ?[.?!]{1,3}$/, '');
}

function stemOf(word: string): string {
  return word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=..[^s])s$/, '')
    .replace(/(?<=...)(?:ing|ed|e)$/, '');
}
