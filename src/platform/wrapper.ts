import { basename, dirname } from 'node:path';
import { packageFile } from './package-files.ts';
import { commandsAbove } from './processes.ts';
import { cmdArguments } from './system.ts';

/** The files that a wrapped command reads and writes, all in one folder. With files instead of pipes, it can outlive its parent. */
export interface WrapperFiles {
  brief: string;
  stdout: string;
  stderr: string;
  exitCode: string;
}

// A shell runs a trap only after its command has ended, so the wrapper never exits before the command does.
const GATE = 'read -r _ || exit; trap "exit 143" TERM';
// The wrapper waits in the folder of its files, and so finds them even if the project's folder is renamed.
const ENTER = 'w=$PWD i=$1 d=$2 o=$3 e=$4 x=$5 n=$6 t=$7; shift 7; cd "$d" || exit';
const RUN = '(cd "$w" && exec "$@") <"$i" >>"$o" 2>>"$e"; echo $? >"$x"';
// The starter trims the output. Once it has gone, this watcher resumes what it may have paused, and starts a trimmer
// if a file passes 1 MB. The input also closes when the wrapper exits, and then there is nothing to do.
const TRIM =
  '{ (read -r _ <&3; kill -s CONT 0; kill -0 $$ || exit; PATH=$PATH:/usr/bin:/bin; while kill -0 $$ && a=1 || a=; [ -z "$(find "$o" "$e" -size +2048)" ]; do [ "$a" ] || exit; sleep 0.2 || sleep 1 || exit; done; exec "$n" "$t" $$ "$o" "$e") & } 3<&0';
// Standard input closes when the starter dies, however it dies, and this watcher then ends the group.
const TETHER = '{ (trap "" TERM; read -r _ <&3; kill -s TERM -- -$$; sleep 1; kill -s KILL -- -$$) & } 3<&0';

/**
 * A command line that waits for a line on its standard input, then runs `command` and writes its exit code to a file.
 * If the starter dies before sending that line, the command never runs. Windows has no `sh`, so there Node does this.
 * The starter keeps that input open while it watches. A `tethered` command ends when it closes, except on Windows.
 */
export function wrapped(
  command: readonly string[],
  files: WrapperFiles,
  { platform = process.platform, tethered = false } = {},
): string[] {
  const { brief, stdout, stderr, exitCode } = files;
  if (platform === 'win32')
    return [process.execPath, packageFile('dist', 'wrapper.js'), brief, stdout, stderr, exitCode, ...command];
  const script = [GATE, ENTER, tethered ? TETHER : TRIM, RUN].join('; ');
  const names = [stdout, stderr, exitCode].map((file) => basename(file));
  const trimmer = [process.execPath, packageFile('dist', 'trimmer.js')];
  return ['/bin/sh', '-c', script, 'taskbus', brief, dirname(stdout), ...names, ...trimmer, ...command];
}

/** The briefs of the wrapped commands that this process descends from. */
export function briefsAbove(): string[] {
  return commandsAbove().flatMap(([, , script, , brief]) => (script?.startsWith(GATE) && brief) || []);
}

export function shellProgram(line: string): string[] {
  return process.platform === 'win32'
    ? [process.env.ComSpec ?? 'cmd.exe', ...cmdArguments(line)]
    : ['/bin/sh', '-c', line];
}
