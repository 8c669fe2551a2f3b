import type { HistoryEvent } from "../../model/history.js";
import type { UpdateCount } from "../../model/measurement.js";

/**
 * Takes the stock for a set, as Jepsen does: each call reads it, adds itself, and writes it back. An update is lost if its
 * write was accepted and the last set lacks it. So one stale write can lose several, or bring a lost one back.
 */
export function countUpdates(events: readonly HistoryEvent[]): UpdateCount {
  const sizesRead = new Map<number, number>();
  let [size, acknowledged, refused] = [0, 0, 0];
  for (const event of events) {
    if (event.type !== "read" && event.type !== "write") continue;
    if (!event.accepted) refused++;
    else if (event.type === "read") sizesRead.set(event.call, size);
    else {
      // No two calls add the same element, so the size of the set is all that matters.
      size = (sizesRead.get(event.call) ?? 0) + 1;
      acknowledged++;
    }
  }
  return { acknowledged, lost: acknowledged - size, refused };
}

const Z_95 = 1.96;

/** Wilson's 95% interval for the share that is lost. */
export function intervalOf({ lost, acknowledged }: UpdateCount): [low: number, high: number] {
  if (acknowledged === 0) return [0, 1];
  const middle = lost + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt((lost * (acknowledged - lost)) / acknowledged + Z_95 ** 2 / 4);
  const share = (amount: number): number => Math.min(1, Math.max(0, amount / (acknowledged + Z_95 ** 2)));
  return [lost === 0 ? 0 : share(middle - spread), share(middle + spread)];
}
