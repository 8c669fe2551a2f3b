import type { Explanation } from "../explain/explanation.js";
import type { FindingKind } from "../model/finding.js";
import type { Hold } from "../trial/claims.js";
import { addTo } from "../trial/spans.js";
import type { Trial } from "../trial/trial.js";

/** A finding before it is put into words, which a search seldom needs. */
export interface Detection extends FindingKind {
  time: number;
  explain(): Explanation;
}

export type Check = (trial: Trial, holds: readonly Hold[]) => Detection[];

/** By the key whose stock each holder uses, or with `everyKey` under each key that it holds. */
export function groupedByKey(holds: readonly Hold[], everyKey = false): Hold[][] {
  const groups = new Map<string, Hold[]>();
  for (const hold of holds) {
    addTo(groups, hold.call.key, hold);
    if (everyKey) for (const key of hold.call.began.alsoKeys ?? []) addTo(groups, key, hold);
  }
  return [...groups.values()];
}
