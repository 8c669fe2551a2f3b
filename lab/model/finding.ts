import type { Damage } from "./cost.js";
import type { CodeFrame, SourceLine } from "./source.js";

export const CHECKS = [
  "overlap",
  "lost-update",
  "foreign-release",
  "token-order",
  "stuck",
  "unavailable",
  "hang",
  "crash",
  "unfair",
  "unreleased",
  "needless-loss",
] as const;
export type CheckName = (typeof CHECKS)[number];

/** A `bug` is what a careful lock of the same design avoids. A `limit` is what none does. */
export type Blame = "bug" | "limit";

export type Verdict = "held" | "violated" | "inconclusive" | "not-applicable";

/** The worst blame of each check that fires. A lock that holds has none. */
export type Outcome = Partial<Record<CheckName, Blame>>;
/** `grants` is how many keys the clients must get in all, where the lesson is in that. */
export type Expectation = (Outcome & { grants?: number | undefined }) | "not-applicable";

/** What tells one kind of finding from another. */
export interface FindingKind {
  check: CheckName;
  blame: Blame;
  cause: string;
}

export interface StoryLine {
  /** Counted from the trial's first call or fault. */
  timeMs: number;
  /** The same to the µs, where `timeMs` is rounded. */
  exactMs?: number | undefined;
  client?: string | undefined;
  text: string;
  /** Where the command that it tells of was sent from. */
  source?: SourceLine | undefined;
  /** The line where the promise is broken. */
  violation?: true;
}

export interface Finding extends FindingKind {
  /** When it happened, on the history's clock. */
  time: number;
  summary: string;
  /** The promise that was broken. */
  promise: string;
  fix: string;
  story: StoryLine[];
  /** The line to look at first. */
  source?: SourceLine | undefined;
  /** The code around `source`. `role` says what that line did, such as "A deleted B's lock here". */
  code?: (CodeFrame & { role: string }) | undefined;
  /** With a lost update. */
  damage?: Damage;
}

export const kindKey = ({ check, blame, cause }: FindingKind): string => `${check} ${blame} ${cause}`;

export const isOfKind =
  (kind: FindingKind) =>
  (other: FindingKind): boolean =>
    kindKey(other) === kindKey(kind);

export function outcomeOf(findings: readonly FindingKind[]): Outcome {
  const outcome: Outcome = {};
  for (const check of CHECKS) {
    const blames = findings.filter((finding) => finding.check === check).map((finding) => finding.blame);
    if (blames.length > 0) outcome[check] = blames.includes("bug") ? "bug" : "limit";
  }
  return outcome;
}

export type FailOn = "bug" | "limit" | "none";
