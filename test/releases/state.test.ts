import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { describe, test } from 'node:test';
import { RECORDS, releases, TODAY } from './built.ts';
import { carry } from './state/carry.ts';
import { STATES } from './state/states.ts';

for (const release of releases()) {
  describe(`state that ${release} wrote is carried to the end, and nothing is lost`, { concurrency: 2 }, () => {
    const folder = join(RECORDS, release, 'state');
    for (const file of readdirSync(folder)) {
      const { name } = parse(file);
      test(name, (t) => carry(TODAY, t, release, join(folder, file), STATES[name]));
    }
  });
}
