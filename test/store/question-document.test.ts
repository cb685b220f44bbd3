import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseQuestion, spliceQuestion } from '../../src/formats/question.ts';
import { accepted, assertRefused, bytesOf, SAVED_AS } from '../support/parsed.ts';

const question = (answer) =>
  `{\n  "id": "q1",\n  "kind": "step",\n  "question": "Which?",\n  "Answer": ${answer} // mine\n}\n`;
const answerOf = (answer) => accepted(parseQuestion(bytesOf(question(answer)), 'q1.json')).answer;

test('an answer is text, however it was typed', () => {
  assert.deepEqual(['2', 'true', '"blue"', 'null'].map(answerOf), ['2', 'true', 'blue', undefined]);
  assertRefused(parseQuestion(bytesOf(question('blue')), 'q1.json'), 'q1.json:5:13', /double quotes/);
});

test('a splice keeps the rest of the file', () => {
  const save = SAVED_AS['UTF-16'];
  const expected = question('"red",').replace('mine\n', 'mine\n  "closed": "now"\n');
  assert.deepEqual(spliceQuestion(save(question('null')), { answer: 'red', closed: 'now' }), save(expected));
  assert.deepEqual(spliceQuestion(save(question('2')), { answer: '2' }), save(question('2')));
});

test('a broken question is never spliced', () => {
  assert.throws(() => spliceQuestion(bytesOf('{"id": '), { answer: 'red' }), /cut off/);
});
