import type { UxSpec } from '../../generated/formats.ts';
import { UX_RULES, type UxCheck } from './ux-rules.ts';

/** Many small things done right do not make up for a page that strands its user. */
const MOST_WHEN_BROKEN = 50;

export interface UxScore {
  /** From 0 to 100: the mean of the parts. */
  score: number;
  parts: Record<string, number>;
  /** Those that strand a user first. */
  gaps: UxCheck[];
}

/** Each part scores the share of its checks that hold. The same spec always gets the same score. */
export function scoreUx(spec: UxSpec): UxScore {
  const checked = Object.entries(UX_RULES).map(([part, rules]) => {
    const checks = [...new Map([...rules(spec)].map((check) => [check.gap, check])).values()];
    const gaps = checks.filter(({ holds }) => !holds);
    const share = Math.floor((100 * (checks.length - gaps.length)) / Math.max(checks.length, 1));
    return { part, gaps, score: gaps.some(({ breaks }) => breaks) ? Math.min(share, MOST_WHEN_BROKEN) : share };
  });
  return {
    score: Math.floor(checked.reduce((sum, { score }) => sum + score, 0) / checked.length),
    parts: Object.fromEntries(checked.map(({ part, score }) => [part, score])),
    gaps: checked.flatMap(({ gaps }) => gaps).sort((a, b) => Number(b.breaks ?? false) - Number(a.breaks ?? false)),
  };
}
