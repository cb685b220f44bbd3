import { loadCatalog } from '../catalog/load-catalog.ts';
import { valueOrThrow } from '../core/problem.ts';
import type { RunSummary } from '../core/run-event.ts';
import { findRepository } from '../git/repository.ts';
import type { Layout } from '../store/layout.ts';
import { readPlan } from '../store/plan-file.ts';
import type { RunOptions } from './run-options.ts';
import { asCoordinator, Session } from './session.ts';

/** Takes in results, answers and orders, lands what is reported, and recovers after a crash. Starts no agent. */
export async function sync(
  layout: Layout,
  { only, signal, onEvent }: Pick<RunOptions, 'only' | 'signal' | 'onEvent'> = {},
): Promise<RunSummary> {
  const catalog = valueOrThrow(loadCatalog(layout));
  readPlan(layout);
  return asCoordinator(layout, 'sync', async () => {
    const repository = await findRepository(layout.root);
    // With no budget, not even a consultation is started.
    return Session.run({ layout, catalog, repository, budgetUsd: 0, signal, onEvent }, async (session) => {
      await session.recover();
      const hasLanded = ({ finished }: RunSummary): boolean =>
        readPlan(layout).overview.tasks.some(
          ({ taskId, progress }) => progress?.commit !== undefined && finished.includes(taskId),
        );
      return session.coordinate({
        settings: { jobs: 0, approvePlans: false, scope: only && { roots: only, needs: false } },
        // Whoever works in place expects no commit.
        commitsState: hasLanded,
      });
    });
  });
}
