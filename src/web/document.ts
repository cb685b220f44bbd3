import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../platform/package-files.ts';

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#4650d8"/><path d="M6 8h7M9 12h9M6 16h9" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/></svg>`;

/** The whole page in one response, and a policy under which no other script or style runs and nothing is fetched from afar. */
export function pageDocument(): { html: string; policy: string } {
  const [script = '', style = ''] = ['page.js', 'page.css'].map((file) =>
    readFileSync(packageFile('dist', file), 'utf8'),
  );
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  return {
    html: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>taskbus</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
<body><noscript>The dashboard needs JavaScript.</noscript><script>${script}</script></body>
</html>`,
    policy: `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  };
}
