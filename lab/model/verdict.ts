import type { Finding, FindingKind, Verdict } from "./finding.js";
import type { Acceptance } from "./lock.js";

/** A lost update is the damage that an overlap does, so accepting the one accepts the other. */
export function accepts({ check, cause }: Acceptance, finding: FindingKind): boolean {
  const isSameCheck = check === finding.check || (check === "overlap" && finding.check === "lost-update");
  return isSameCheck && (cause ?? finding.cause) === finding.cause;
}

export const isUnacceptedBug = (kind: FindingKind, accept: readonly Acceptance[]): boolean =>
  kind.blame === "bug" && !accept.some((entry) => accepts(entry, kind));

const MAX_ERRORS = 5;

/** One of each that differs in more than its ids. The choice does not depend on their order, so that shards merge. */
export function fewErrors(errors: readonly string[]): string[] {
  const kinds = new Map<string, string>();
  for (const error of errors.toSorted().reverse()) kinds.set(error.replace(/[\w-]*\d[\w-]*/g, "#"), error);
  return [...kinds]
    .sort()
    .slice(0, MAX_ERRORS)
    .map(([, error]) => error);
}

export const verdictOf = (
  findings: readonly Finding[],
  doubt: string | undefined,
): { verdict: Exclude<Verdict, "not-applicable">; reason?: string } => ({
  verdict: findings.length > 0 ? "violated" : doubt === undefined ? "held" : "inconclusive",
  ...(doubt !== undefined && { reason: doubt }),
});

/** Whether something may have been missed, with findings or without. */
export const hasDoubt = ({ verdict, reason }: { verdict: Verdict; reason?: string }): boolean =>
  verdict !== "not-applicable" && reason !== undefined;
