import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newBody, updatedBody, withoutMarks } from '../../src/project/describe/body.ts';
import { prose } from '../../src/project/describe/markdown.ts';

const parts = { what: 'WHAT', why: 'WHY', proof: 'PROOF', notes: '', details: '' };
const lines = (body) => withoutMarks(body).split(/\n+/).join(' | ');

test("each part goes under the template's heading that fits it", () => {
  const proof = '## How it was proven | PROOF';
  for (const [template, expected] of [
    ['', `## What and why | WHAT | WHY | ${proof}`],
    ['## Problem\n## Solution\n## ChangeLog', `## Problem | WHY | ## Solution | WHAT | ## ChangeLog | ${proof}`],
    ['# Motivation\n# Additional context', `# Motivation | WHAT | WHY | # Additional context | ${proof}`],
    ['Fixes #\n\nChanges proposed:\n\n* \n* \n', `Fixes # | Changes proposed: | WHAT | WHY | ${proof}`],
    ['## Summary\n-\n- [ ] Read', `## Summary | - [ ] Read | WHAT | WHY | ${proof}`],
    ['**Summary**\n\n**Test plan:**', '**Summary** | WHAT | WHY | **Test plan:** | PROOF'],
    ['## Summary\n```sh\n# test it\n```', `## Summary | \`\`\`sh | # test it | \`\`\` | WHAT | WHY | ${proof}`],
    ['<!--\n# Tests\n-->\n## Summary', `<!-- | # Tests | --> | ## Summary | WHAT | WHY | ${proof}`],
    ['## Summary\n<!-- Say\nwhy. -->\n<!-- bot -->', `## Summary | <!-- bot --> | WHAT | WHY | ${proof}`],
  ]) {
    const body = newBody({ parts, template });
    assert.equal(lines(body), expected);
    assert.equal(updatedBody(body, { parts, template }), body);
  }
});

test('prose keeps a block of code, and one that is not closed stays text', () => {
  assert.equal(
    prose('For @all:\r\n```js\r\na(<b>);\r\n\r\n```\r\nDone'),
    'For <code>@all</code>:\n\n```js\na(<b>);\n\n```\n\nDone',
  );
  assert.equal(prose('```\n<b>\n ```\n@all\n```'), '\\`\\`\\` \\<b\\> \\`\\`\\` <code>@all</code> \\`\\`\\`');
});
