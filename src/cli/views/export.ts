import { plural } from '../../base/text.ts';
import type { Exported } from '../../features/exchange/export-modes.ts';

const WHY_KEPT = { edited: 'Kept as you edited them', theirs: 'Kept, since they are your own' };

export function exportText({
  location,
  written,
  unchanged,
  removed,
  kept,
  mcp_added: added,
  start,
}: Exported): string[] {
  const same = unchanged.length > 0 ? `; ${unchanged.length} up to date` : '';
  return [
    written.length > 0
      ? `Wrote ${plural(written.length, 'mode')} to ${location}${same}.`
      : `Nothing to write to ${location}${same}.`,
    ...removed.map((mode) => `Removed ${mode}, which is no longer a mode.`),
    ...Object.entries(WHY_KEPT).flatMap(([why, text]) => {
      const modes = kept.filter(({ reason }) => reason === why).map(({ mode }) => mode);
      return modes.length > 0
        ? [`${text}: ${modes.join(', ')}. To get taskbus's version, delete yours and export again.`]
        : [];
    }),
    ...added.map((file) => `Added the MCP server to ${file}.`),
    start,
  ];
}
