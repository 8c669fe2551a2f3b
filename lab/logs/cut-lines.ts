import type { Events } from "./events.js";
import { type Gaps, gapDoubt } from "./gaps.js";
import type { Holds } from "./holds.js";

/**
 * Why a file's cut first or last line may hide an overlap on one key. A last line that shows no event is otherwise
 * no worse than a log that ends a line sooner.
 */
export function hiddenAtEdge(
  gaps: Gaps,
  rows: number[],
  holds: Holds,
  events: Events,
  permits: number,
): string | undefined {
  const all = Array.from({ length: holds.size }, (_, hold) => hold);
  const releases = new Set(all.map((hold) => holds.release(hold)));
  const stray = rows.find((row) => !events.isAcquire(row) && !releases.has(row));
  const open = all.find((hold) => holds.release(hold) === undefined);
  for (const { gap, isFirst, time } of gaps.edges) {
    if (gap.isAcquire !== true && open !== undefined && holds.size - open > permits)
      return gapDoubt(gap, `: ${events.describe(holds.acquire(open))} with no release, and others came in`);
    if (gap.isAcquire === false) continue;
    const isPassed = (hold: number): boolean =>
      stray !== undefined && holds.start(hold) < events.time(stray) && holds.end(hold) >= time;
    if (stray !== undefined && all.filter(isPassed).length >= permits && events.time(stray) > time)
      return gapDoubt(gap, `: ${events.describe(stray)} with no acquire, after others came in`);
    if (isFirst || !gap.isAcquire) continue;
    const inside = all.filter((hold) => holds.release(hold) === undefined || holds.end(hold) > time);
    if (inside.length >= permits)
      return gapDoubt(gap, `: ${events.describe(holds.acquire(inside[0] ?? 0))} and may have been inside then`);
  }
  return undefined;
}
