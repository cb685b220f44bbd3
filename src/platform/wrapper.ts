import { packageFile } from './package-files.ts';
import { commandsAbove } from './processes.ts';

/** The files that a wrapped command reads and writes. With files instead of pipes, it can outlive its parent. */
export interface WrapperFiles {
  brief: string;
  stdout: string;
  stderr: string;
  exitCode: string;
}

// A shell runs a trap only after its command has ended, so the wrapper never exits before the command does.
const GATE = 'read -r _ || exit; trap "exit 143" TERM';
const RUN = 'i=$1 o=$2 e=$3 x=$4; shift 4; (exec "$@") <"$i" >"$o" 2>"$e"; echo $? >"$x"';
// Standard input closes when the starter dies, however it dies, and this watcher then ends the group.
const TETHER = '{ (trap "" TERM; read -r _ <&3; kill -s TERM -- -$$; sleep 1; kill -s KILL -- -$$) & } 3<&0';

/**
 * A command line that waits for a line on its standard input, then runs `command` and writes its exit code to a file.
 * If the starter dies before sending that line, the command never runs. Windows has no `sh`, so there Node does this.
 * A `tethered` command ends when that input closes, except on Windows.
 */
export function wrapped(
  command: readonly string[],
  files: WrapperFiles,
  { platform = process.platform, tethered = false } = {},
): string[] {
  const script = [GATE, ...(tethered ? [TETHER] : []), RUN].join('; ');
  const paths = [files.brief, files.stdout, files.stderr, files.exitCode];
  const wrapper =
    platform === 'win32' ? [process.execPath, packageFile('dist', 'wrapper.js')] : ['/bin/sh', '-c', script, 'taskbus'];
  return [...wrapper, ...paths, ...command];
}

/** The briefs of the wrapped commands that this process descends from. */
export function briefsAbove(): string[] {
  return commandsAbove().flatMap(([, , script, , brief]) => (script?.startsWith(GATE) && brief) || []);
}

export function shellProgram(line: string): string[] {
  return process.platform === 'win32'
    ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', line]
    : ['/bin/sh', '-c', line];
}
