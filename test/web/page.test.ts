// One file, so that all of these share one Chromium.
import './page/steering.ts';
import './page/requests.ts';
import './page/editing.ts';
import './page/comments.ts';
