import { valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { auditFacts, factsText } from '../../features/audit/facts.ts';
import { patternText, retrospect, trialText } from '../../features/retro/retrospect.ts';
import { findClutter, orderFor } from '../../features/tidy/clutter.ts';
import { readPlan } from '../../store/plan-file.ts';
import type { Call } from '../command.ts';
import { indent, paint } from '../output.ts';

const MOST_ITEMS = 30;

/** What each chore finds with no model, in the user's folder as it is. Each returns the exit code. */
export const PREVIEWS = {
  async audit(call: Call): Promise<number> {
    const layout = call.project();
    const { config } = valueOrThrow(loadCatalog(layout));
    const facts = await auditFacts({ layout, workspace: layout.root, config, overview: readPlan(layout).overview });
    await call.show(facts, (shown) => [
      factsText(shown, MOST_ITEMS).replace(/^### (.*)\n/gm, (_, title: string) => paint.bold(title)) ||
        'There is nothing to audit.',
      dryRun('no model has judged these facts, and nothing was changed.'),
    ]);
    return 0;
  },

  async tidy(call: Call): Promise<number> {
    const layout = call.project();
    const clutter = await findClutter(layout, layout.root, valueOrThrow(loadCatalog(layout)).config);
    await call.show(clutter, ({ removals, failures }) => [
      ...removals.flatMap((removal) => [
        `${removal.sure ? paint.green('sure  ') : paint.yellow('unsure')}  ${orderFor(removal)}`,
        ...removal.evidence.map((line) => paint.dim(indent(line, ' '.repeat(10)))),
      ]),
      ...failures.map(paint.red),
      ...(removals.length + failures.length === 0 ? ['Found nothing to remove.'] : []),
      dryRun('nothing was asked or changed.'),
    ]);
    return clutter.failures.length > 0 ? 1 : 0;
  },

  async retro(call: Call): Promise<number> {
    const layout = call.project();
    const catalog = valueOrThrow(loadCatalog(layout));
    await call.show(retrospect(layout, catalog, readPlan(layout).overview), ({ trials, patterns }) => [
      ...trials.map(trialText),
      patterns.map((pattern) => patternText(catalog, pattern)).join('\n\n') || 'Found no new pattern in the journal.',
      dryRun('nothing was proposed, kept or rolled back.'),
    ]);
    return 0;
  },
};

function dryRun(what: string): string {
  return paint.dim(`\nThis was a dry run: ${what}`);
}
