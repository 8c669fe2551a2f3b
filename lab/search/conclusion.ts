import { CHECKS, type FindingKind, isOfKind } from "../model/finding.js";
import type { Acceptance } from "../model/lock.js";
import type { Evidence, Result } from "../model/report.js";
import { accepts } from "../model/verdict.js";
import { planSize } from "./shrink.js";

/** Bugs before limits, and the simplest story first. */
export const byImportance = (first: Evidence, second: Evidence): number =>
  first.blame.localeCompare(second.blame) ||
  planSize(first.history.plan) - planSize(second.history.plan) ||
  first.cause.localeCompare(second.cause) ||
  CHECKS.indexOf(first.check) - CHECKS.indexOf(second.check);

export function doubtAboutLost(seen: readonly FindingKind[], findings: readonly Evidence[]): string | undefined {
  const lost = seen.find((kind) => !findings.some(isOfKind(kind)));
  return lost && `A ${lost.check} (${lost.cause}) was seen, and not again when its plan was replayed.`;
}

/** Only a whole search can say that an entry matches nothing. */
export function unusedOf(accept: readonly Acceptance[], findings: readonly Evidence[]): Pick<Result, "unusedAccepts"> {
  const unusedAccepts = accept.filter((entry) => !findings.some((finding) => accepts(entry, finding)));
  return unusedAccepts.length > 0 ? { unusedAccepts } : {};
}
