import type { FindingKind } from "../model/finding.js";

export const CAUSES = {
  "double-grant": { check: "overlap", blame: "bug" },
  "two-holders": { check: "overlap", blame: "bug" },
  reentry: { check: "overlap", blame: "bug" },
  "lease-expired": { check: "overlap", blame: "limit" },
  "repeated-token": { check: "token-order", blame: "bug" },
  "reordered-token": { check: "token-order", blame: "bug" },
  "stale-token": { check: "token-order", blame: "limit" },
} satisfies Record<string, Omit<FindingKind, "cause">>;
export type LogCause = keyof typeof CAUSES;

/** One broken promise, among the holds of one key. */
export interface Violation {
  cause: LogCause;
  entrant: number;
  others: readonly number[];
  /** The least skew that would explain it, in ns. None explains a repeated token. */
  skew: number | undefined;
}
