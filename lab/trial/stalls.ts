import type { Span } from "./spans.js";
import type { Trial } from "./trial.js";

/** How much of a span the machine took from a client or the lab, or with no client from anyone. None counts twice. */
export function stalledMs({ stalls }: Trial, { start: from, end: to }: Span, client?: string): number {
  let [lost, covered] = [0, from];
  for (const stall of stalls) {
    const end = Math.min(stall.end, to);
    if (stall.start > to) break;
    if (end <= covered || (client !== undefined && (stall.client ?? client) !== client)) continue;
    lost += end - Math.max(stall.start, covered);
    covered = end;
  }
  return lost;
}

/** The most time that stalls took out of any half TTL, from the first call on. Many short ones do as a long one does. */
export function worstStallMs(trial: Trial): number {
  const began = trial.calls[0]?.began.time ?? 0;
  const lostFrom = (start: number): number => {
    const reach = trial.stalls.filter((stall) => stall.start <= start + trial.ttlMs / 2).map(({ end }) => end);
    return stalledMs(trial, { start: Math.max(start, began), end: Math.max(...reach) });
  };
  return trial.stalls.reduce((worst, { start }) => Math.max(worst, lostFrom(start)), 0);
}

/**
 * From when stalls were large enough to cost a renewing holder its lease: half of what it has to spare within one TTL.
 * The other half is for stalls too short to measure.
 */
export function firstFatalStall(trial: Trial, client: string, since: number, missedRenewals: number): number {
  const { ttlMs, history } = trial;
  const leaseMs = Math.min(history.learned?.leaseMs ?? ttlMs, ttlMs);
  const spareMs = leaseMs - (1 + missedRenewals) * (history.learned?.renewsEveryMs ?? ttlMs / 3);
  const isFatal = ({ start }: Span): boolean =>
    stalledMs(trial, { start, end: start + ttlMs }, client) >= Math.max(spareMs / 2, ttlMs / 20);
  const own = trial.stalls.filter((stall) => (stall.client ?? client) === client && stall.end >= since);
  return own.find(isFatal)?.start ?? Infinity;
}
