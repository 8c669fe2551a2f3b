import { sum } from "../lab/model/numbers.js";
import type { SweepEntry } from "../lab/workload/mutex/plans/order.js";

/** A lock's whole sweep, with the kinds of finding that each plan showed. */
export type Swept = (SweepEntry & { isLong: boolean; bugs: string[]; limits: string[] })[];

const RANKED_KINDS = 64;
/** What a finding is still worth each time that it is shown again. A second way to it may be the only one in another lock. */
const WORTH_AGAIN = 0.3;
const WORTH_OF_LIMITS = 0.25;

/** Greedy cover: the next kind is the one that shows the most that is new, for each trial that it takes. */
export function rankKinds(locks: readonly Swept[]): string[] {
  const trials = new Map<string, { worth: number }[][]>();
  for (const swept of locks) {
    const [bugs, limits] = [
      worthOf(
        swept.flatMap((entry) => entry.bugs),
        1,
      ),
      worthOf(
        swept.flatMap((entry) => entry.limits),
        WORTH_OF_LIMITS,
      ),
    ];
    const findings = new Map([...bugs, ...limits]);
    // Real servers have no time for most plans at the long TTL, so those must not stand in for any other.
    const usual = new Set(swept.flatMap((entry) => (entry.isLong ? [] : [...entry.bugs, ...entry.limits])));
    // Only the first plan of a kind gets its rank.
    for (const entry of new Map(swept.toReversed().map((one) => [one.kind, one])).values()) {
      const shown = [...entry.bugs, ...entry.limits]
        .filter((name) => !entry.isLong || !usual.has(name))
        .flatMap((name) => findings.get(name) ?? []);
      if (entry.isPlainest) discount(shown);
      else trials.set(entry.kind, [...(trials.get(entry.kind) ?? []), shown]);
    }
  }
  const ranking: string[] = [];
  while (ranking.length < RANKED_KINDS) {
    const gains = [...trials].map(([kind, shown]) => ({
      kind,
      shown,
      // As if it had run on some more locks in vain, so that one lucky trial does not rank a rare kind first.
      gain: sum(shown.flat().map(({ worth }) => worth)) / (shown.length + locks.length / 4),
    }));
    const best = gains.reduce((first, second) => (second.gain > first.gain ? second : first));
    discount(best.shown.flat());
    trials.delete(best.kind);
    ranking.push(best.kind);
  }
  return ranking;
}

function discount(shown: { worth: number }[]): void {
  for (const finding of shown) finding.worth *= WORTH_AGAIN;
}

/** A lock that shows many kinds counts for no more than one that shows a single kind. */
function worthOf(shown: string[], whole: number): [string, { worth: number }][] {
  const names = [...new Set(shown)];
  return names.map((name) => [name, { worth: whole / names.length }]);
}
