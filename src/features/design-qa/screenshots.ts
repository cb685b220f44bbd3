import { copyFileSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import { plural, someOf } from '../../base/text.ts';
import { fenced } from '../../brief/fit.ts';
import { maskSecrets } from '../../checks/secrets.ts';
import { fileStem } from '../../core/plan/ids.ts';
import { runShell } from '../../platform/shell.ts';
import type { StepCall, StepResult } from '../../project/steps/step.ts';

const MOST_IMAGES = 10;

/** Runs the config's screenshot command on the task's change, and keeps the images with it for the validator. */
export async function screenshots(call: StepCall): Promise<StepResult> {
  const { design, timeouts } = call.catalog.config;
  if (design.screenshot === undefined)
    return { outcome: 'skipped', summary: 'No screenshots were taken: the config has no design.screenshot.' };
  const scratch = mkdtempSync(join(tmpdir(), 'taskbus-screenshots-'));
  try {
    const { exitCode, timedOut, output } = await runShell(design.screenshot, {
      cwd: call.workspace,
      timeoutSeconds: timeouts.check_seconds,
      env: { TASKBUS_SCREENSHOTS: scratch },
      mostCharacters: 4000,
    });
    if (exitCode === 0) return keep(call, scratch);
    const fault = timedOut ? `ran past ${timeouts.check_seconds} s` : 'failed';
    return { outcome: 'failed', summary: `\`${design.screenshot}\` ${fault}.\n${fenced(await maskSecrets(output))}` };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function keep({ workspace, task }: StepCall, scratch: string): StepResult {
  const found = readdirSync(scratch, { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll('\\', '/'))
    .filter((name) => /\.(png|jpe?g|webp|gif)$/i.test(name) && lstatSync(join(scratch, name)).isFile())
    .sort();
  const kept = found.filter((name) => lstatSync(join(scratch, name)).size <= LIMITS.imageBytes).slice(0, MOST_IMAGES);
  const limits = `${MOST_IMAGES} images of ${LIMITS.imageBytes / 2 ** 20} MB each`;
  if (kept.length === 0) {
    const summary = `The screenshot command left no usable image in $TASKBUS_SCREENSHOTS. It may save ${limits}, as PNG, JPEG, WebP or GIF.`;
    return { outcome: 'none', summary };
  }
  const folder = `.state/reports/screenshots/${fileStem(task.taskId)}`;
  // Screenshots from an earlier pass show code that has changed since.
  rmSync(join(workspace, folder), { recursive: true, force: true });
  for (const name of kept) {
    mkdirSync(dirname(join(workspace, folder, name)), { recursive: true });
    copyFileSync(join(scratch, name), join(workspace, folder, name));
  }
  const left = found.filter((name) => !kept.includes(name));
  return {
    outcome: 'taken',
    summary: `Took ${plural(kept.length, 'screenshot')}.${left.length > 0 ? ` The most is ${limits}, so these are left out: ${someOf(left)}.` : ''}`,
    output_references: kept.map((name) => `${folder}/${name}`),
  };
}
