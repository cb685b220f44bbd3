import { isRunUnderWay } from '../../src/project/run/run-lock.ts';
import { layoutOf } from '../../src/store/layout.ts';

/** Starts `taskbus ui` on a rig's project. A run that the page starts outlives it, so that is stopped with the rest. */
export async function serve(project) {
  const ui = project.start('ui', '--no-open', '--json');
  const { url } = await ui.events.until((line) => line.url);
  const killAll = project.killAll.bind(project);
  project.killAll = async () => {
    await killAll();
    if (isRunUnderWay(layoutOf(project.root))) await project.start('stop').exited;
  };
  return { ...ui, url };
}
