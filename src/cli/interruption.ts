/** The exit code of a command that was stopped before its end. */
export const INTERRUPTED = 130;

/**
 * Aborts at Ctrl-C, at SIGTERM and when the terminal closes, so that the command can end in good order: its agents have
 * process groups of their own, which no signal to it reaches. A second Ctrl-C ends it at once.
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
