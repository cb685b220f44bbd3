/** The exit code of a command that was stopped before its end. */
export const INTERRUPTED = 130;

/**
 * Aborts on Ctrl-C, SIGTERM or SIGHUP, so that the command can end its agents. They have their own process groups,
 * which those signals do not reach. A second Ctrl-C exits at once.
 */
export function interruption(): AbortSignal {
  const stopper = new AbortController();
  const stop = (signal: NodeJS.Signals): void => {
    if (stopper.signal.aborted && signal === 'SIGINT') process.exit(INTERRUPTED);
    stopper.abort();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, stop);
  return stopper.signal;
}

/** For work that throws the signal's reason once it is stopped. Returns the exit code. */
export async function untilInterrupted(work: (signal: AbortSignal) => Promise<number>): Promise<number> {
  const signal = interruption();
  try {
    return await work(signal);
  } catch (error) {
    if (signal.aborted && error === signal.reason) return INTERRUPTED;
    throw error;
  }
}
