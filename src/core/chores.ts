const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The length of a period such as `30m`, `6h` or `7d`. */
export function periodMs(period: string): number | undefined {
  const [, count, unit = ''] = /^([1-9]\d*) ?([mhd])$/.exec(period) ?? [];
  return count === undefined ? undefined : Number(count) * (UNIT_MS[unit] ?? 0);
}
