import { duration, toList } from '../base/text.ts';
import { type Config, type Mode, writesProject } from '../core/catalog/catalog.ts';
import type { Task } from '../generated/formats.ts';
import { bullets } from './fit.ts';

export interface Bounds {
  config: Config;
  task: Task;
  mode: Mode;
  edit: readonly string[];
  inPlace: boolean;
  conflicts: readonly string[];
}

/** Lists every rule that the coordinator enforces on the attempt, so that no refusal is a surprise. */
export function constraintsText({ config, task, mode, edit, inPlace, conflicts }: Bounds): string {
  const {
    files,
    must_not_modify: forbidden,
    verify,
    prove,
    may_remove_tests: mayRemove,
  } = task.delegation_details ?? {};
  const writes = writesProject(edit);
  const checks = config.checks.filter((check) => !check.on_demand).map((check) => check.run);
  const commands = [...new Set([...checks, ...toList(verify)])];
  const rules = [
    conflicts.length > 0 &&
      `Other work has landed meanwhile, and these files now hold conflict markers: ${conflicts.join(', ')}. Resolve them first, keeping what both sides meant.`,
    'Your current folder is the project. Paths are relative to it.',
    edit.length === 0
      ? 'This step is read-only: change no file.'
      : !edit.includes('**') && `Write only files that match: ${edit.join(', ')}.`,
    writes && files?.length && `This task's change must stay within: ${files.join(', ')}.`,
    writes && forbidden?.length && `Do not modify: ${forbidden.join(', ')}.`,
    edit.length > 0 &&
      "Leave project_overview.json, other tasks' results, and the config, modes and flows in .state/ alone.",
    edit.length > 0 &&
      'Specifications, designs, reports and notes go in .state/specs/, .state/design/, .state/reports/ and .state/docs/.',
    inPlace
      ? 'Use git only to read: no commit, stash, checkout or reset. The folder may hold work that is not yours.'
      : 'Use git only to read: no commit, stash, checkout or reset. Your change is committed for you.',
    commands.length > 0 &&
      `Before the task is Done, each of these must pass: ${commands.map((command) => `\`${command}\``).join(', ')}.`,
    writes && !mayRemove && 'Delete no test file, and skip no test.',
    writes && (prove ?? config.prove) && 'Add or change tests so that they fail on the old code and pass on yours.',
    writes && 'Put no secret in a file.',
    limitsText(config, mode),
  ];
  return bullets(rules.filter((rule) => typeof rule === 'string'));
}

function limitsText({ timeouts }: Config, { max_minutes: minutes, max_tokens: tokens }: Mode): string | undefined {
  const limits = [minutes && duration(Math.min(minutes * 60, timeouts.attempt_seconds)), tokens && `${tokens} tokens`];
  if (!limits.some(Boolean)) return undefined;
  return `You are stopped after ${limits.filter(Boolean).join(' or ')}. If that is not enough, report Failed before then, with what you have so far as your \`summary\` and the rest in \`remaining\`.`;
}
