/** Below this an answer is not relied on, and the person is asked. */
export const SURE_ENOUGH = 60;

const WORDS = new Map([
  ['high', 90],
  ['medium', 70],
  ['low', 30],
]);

/** From 0 to 100. Takes high, medium and low, `80`, `80%` and `0.8`; anything else is undefined. */
export function confidenceOf(written: string | number | undefined): number | undefined {
  const text = String(written).trim().toLowerCase();
  const [, digits, percent] = /^(\d+(?:[.,]\d+)?)\s*(%?)$/.exec(text) ?? [];
  if (digits === undefined) return WORDS.get(text);
  const number = Number(digits.replace(',', '.'));
  return number > 100 ? undefined : Math.round(number <= 1 && !percent ? number * 100 : number);
}
