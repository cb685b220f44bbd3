import { printParseErrorCode, visit } from 'jsonc-parser';
import { LIMITS } from '../../base/limits.ts';
import type { Wording } from '../places.ts';

export type SyntaxProblem = Wording & { offset: number };

export const TOO_DEEP: Wording = {
  message: `Values are nested deeper than the limit of ${LIMITS.nesting}.`,
  remedy: 'Flatten them, or move them into a file of their own.',
};

const CUT_OFF: Wording = {
  message: 'The file is cut off: it ends before its JSON is complete.',
  remedy: 'Add what is missing, or restore the file from git.',
};

const WORDINGS: Record<string, [message: string, remedy: string]> = {
  InvalidNumberFormat: ['This is not a JSON number.', 'Write it like 12 or 0.5, or put it in double quotes.'],
  UnexpectedEndOfNumber: ['This number is incomplete.', 'Write it like 12 or 0.5, or put it in double quotes.'],
  PropertyNameExpected: ['A key was expected here.', 'Write a key in double quotes, or remove the extra comma.'],
  ValueExpected: ['A value is missing here.', 'Write a value, or remove the extra comma or bracket.'],
  ColonExpected: ['A colon is missing before this.', 'Write "key": value.'],
  CommaExpected: ['A comma or a closing bracket is missing before this.', 'Add it. Inside text, write a quote as \\".'],
  CloseBraceExpected: ['A closing } is missing before this.', 'Add it.'],
  CloseBracketExpected: ['A closing ] is missing before this.', 'Add it.'],
  EndOfFileExpected: ['The JSON has ended, and more follows.', 'Keep one JSON object, and check its brackets.'],
  UnexpectedEndOfComment: ['This comment is never closed, or the file is cut off.', 'End it with */.'],
  UnexpectedEndOfString: ['This text has no closing quote on its line.', 'Add the quote. Write a line break as \\n.'],
  InvalidUnicode: ['This text holds an incomplete \\u escape.', 'Write a backslash as \\\\, or use / in paths.'],
  InvalidEscapeCharacter: ['This text holds a lone backslash.', 'Write a backslash as \\\\, or use / in paths.'],
  InvalidCharacter: ['This text holds a tab or another control character.', 'Write a tab as \\t.'],
};

/** Explains why JSON.parse refused the text, or names a duplicate key. Later errors mostly follow from the first. */
export function firstSyntaxProblem(text: string): SyntaxProblem {
  const scopes: Set<string>[] = [];
  let problem: SyntaxProblem | undefined;
  const stop = (found: SyntaxProblem): never => {
    problem = found;
    throw new Error('The visitor has no other way to stop.');
  };
  try {
    visit(text, {
      onObjectBegin: () => void scopes.push(new Set()),
      onObjectEnd: () => void scopes.pop(),
      onObjectProperty(key, offset) {
        const message = `The key ${JSON.stringify(key)} appears twice in one object.`;
        if (scopes.at(-1)?.has(key)) stop({ offset, message, remedy: 'Keep one of them.' });
        scopes.at(-1)?.add(key);
      },
      onError: (code, offset, length) => stop(explain(printParseErrorCode(code), text, offset, length)),
    });
  } catch (error) {
    if (problem === undefined) throw error;
  }
  return problem ?? { offset: 0, message: 'The file is not valid JSON.', remedy: 'Restore it from git.' };
}

function explain(code: string, text: string, offset: number, length: number): SyntaxProblem {
  const end = text.trimEnd().length;
  const token = text.slice(offset, offset + length);
  const unfinished = /^(UnexpectedEndOf(String|Number)|Invalid(Symbol|Unicode))$/.test(code) && /^\s*[{[]/.test(text);
  if (offset >= end || (unfinished && offset + length >= end && !/[}\]]$/.test(token))) {
    return text.slice(0, offset).trim().endsWith('}') && code === 'InvalidSymbol'
      ? explain('EndOfFileExpected', text, offset, length)
      : { offset: end, ...CUT_OFF };
  }
  const [message, remedy] = WORDINGS[code] ?? [
    `${JSON.stringify(token.slice(0, 40))} is not JSON.`,
    /^['‘’“”„]/.test(token)
      ? 'Use straight double quotes (") around keys and text.'
      : 'Keys and text need double quotes; true, false and null are lower case; a comment starts with //.',
  ];
  return { offset, message, remedy };
}
