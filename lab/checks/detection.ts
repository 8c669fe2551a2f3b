import type { Explanation } from "../explain/explanation.js";
import type { CheckName, FindingKind } from "../model/finding.js";
import type { Hold } from "../trial/claims.js";
import { addTo } from "../trial/spans.js";
import type { Trial } from "../trial/trial.js";

/** A finding before it is put into words, which a search seldom needs. */
export interface Detection extends FindingKind {
  time: number;
  explain(): Explanation;
}

export type Check = (trial: Trial, holds: readonly Hold[]) => Detection[];

/** A bug, unless a design fault that the lock does not claim to survive came first: then it is that fault's doing. */
export function bugUnlessExcused(
  trial: Trial,
  check: CheckName,
  cause: string,
  time: number,
): FindingKind & { time: number } {
  const excuse = trial.excuseAt(time, check);
  return excuse ? { check, blame: "limit", cause: excuse.fault.kind, time } : { check, blame: "bug", cause, time };
}

/** By the key whose stock each holder uses, or with `everyKey` under each key that it holds. */
export function groupedByKey(holds: readonly Hold[], everyKey = false): Hold[][] {
  const groups = new Map<string, Hold[]>();
  for (const hold of holds) {
    addTo(groups, hold.call.key, hold);
    if (everyKey) for (const key of hold.call.began.alsoKeys ?? []) addTo(groups, key, hold);
  }
  return [...groups.values()];
}
