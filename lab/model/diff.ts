import type { FindingKind } from "./finding.js";

/** One bug or limit as a report has it. `check` is the first of its `checks`. */
export interface DiffFinding extends FindingKind {
  checks: FindingKind["check"][];
  lock: string;
  scenario: string | null;
  summary: string;
  fails: boolean;
  accepted?: string | undefined;
}

export interface DiffPair {
  old: DiffFinding;
  new: DiffFinding;
}

/** A finding of one report alone. `doubts` say why the other run may have missed it. */
export type LoneFinding = DiffFinding & { doubts: string[] };

/** What `locklab diff --json` prints. */
export interface Diff {
  format: 1;
  command: "diff";
  exitCode: 0 | 1;
  /** The two `report.json` files. */
  old: string;
  new: string;
  /** Those that differ. Null where a report names none. */
  versions: { name: string; old: string | null; new: string | null }[];
  shared: DiffPair[];
  /** Still there, with another blame or cause, or with other checks. `fails` if a failing finding came with that. */
  changed: (DiffPair & { fails: boolean })[];
  came: LoneFinding[];
  /** A run that could have shown them did not. */
  went: DiffFinding[];
  /** The new report lacks them, but its run may have missed them. */
  unproven: LoneFinding[];
  /** Why the new report may lack findings that neither report has. */
  warnings: string[];
}
