export interface Row {
  what: string;
  measured: string;
  baseline?: string;
  result?: string;
  target?: string;
  met?: boolean;
}

/** A time that may be at most `most` times its baseline. */
export function ratioRow(what: string, ms: number, baseline: { name: string; ms: number }, most?: number): Row {
  const ratio = ms / baseline.ms;
  return {
    what,
    measured: timeText(ms),
    baseline: `${baseline.name}: ${timeText(baseline.ms)}`,
    result: `${ratio.toFixed(2)}×`,
    ...(most !== undefined && { target: `≤ ${most}×`, met: ratio <= most }),
  };
}

export function memoryRow(what: string, megabytes: number, most: number): Row {
  return { what, measured: `${Math.round(megabytes)} MB`, target: `< ${most} MB`, met: megabytes < most };
}

export function timeText(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toPrecision(3)} ms`;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Takes turns between the measurements, so that a slow spell of the machine falls on all alike. Gives their medians. */
export async function inTurns(rounds: number, measures: (() => number | Promise<number>)[]): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measures.entries()) samples[index]?.push(await measure());
  return samples.map(median);
}
