import { packageFile } from './package-files.ts';

/** Where a wrapped command reads and writes. It gets real files, so that it outlives whoever started it. */
export interface WrapperFiles {
  brief: string;
  stdout: string;
  stderr: string;
  exitCode: string;
}

const SCRIPT = 'read -r _ || exit; i=$1 o=$2 e=$3 x=$4; shift 4; (exec "$@") <"$i" >"$o" 2>"$e"; echo $? >"$x"';

/**
 * A command line that waits for a line on its standard input, then runs `command` and writes its exit code to a file.
 * If the starter dies before sending that line, the command never runs. Windows has no `sh`, so there Node does this.
 */
export function wrapped(command: readonly string[], files: WrapperFiles, platform = process.platform): string[] {
  const paths = [files.brief, files.stdout, files.stderr, files.exitCode];
  const wrapper =
    platform === 'win32' ? [process.execPath, packageFile('dist', 'wrapper.js')] : ['/bin/sh', '-c', SCRIPT, 'taskbus'];
  return [...wrapper, ...paths, ...command];
}

export function shellProgram(line: string): string[] {
  return process.platform === 'win32'
    ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', line]
    : ['/bin/sh', '-c', line];
}
