import type { Cost } from "./cost.js";
import type { Deployment } from "./deployment.js";
import type { FaultKind } from "./fault-kinds.js";
import type { Expectation, Finding, Verdict } from "./finding.js";
import type { History } from "./history.js";
import type { LockFacts } from "./learned.js";
import type { Acceptance, Declaration } from "./lock.js";
import type { Plan } from "./plan.js";
import type { Promises } from "./profile.js";
import type { ShardRecord, Sighting } from "./shard.js";
import type { LineRange } from "./source.js";
import type { TtlAdvice } from "./ttl-advice.js";

/** The lock that a result is about. */
export interface LockIdentity {
  declaration: Declaration;
  /** Its file's absolute path. A reference lock goes by its name alone. */
  file?: string | undefined;
  /** The command that starts its client, for a lock in any language. */
  exec?: string | undefined;
  env: Record<string, string>;
  /** The versions of the packages that it imports. */
  packages: Record<string, string>;
}

export interface Confirmation {
  confirmed: boolean;
  /** The name and version of the real server that it was tried on. */
  server?: string;
  /** What real servers showed in its place. */
  reason?: string;
}

export interface ReportedFinding extends Finding, Partial<Confirmation> {
  /** How many trials of a search showed it, or how many times a log does. */
  occurrences?: number;
  /** In a log, the least `--skew` that would explain it. */
  skewMs?: number;
  /** The reason given in the lock's `accept`. */
  accepted?: string;
}

export interface Coverage {
  /** Trials from the systematic sweep, and how many it has in all. */
  sweep: number;
  sweepSize: number;
  random: number;
  /** How many of those had a second, longer TTL. */
  longTtl?: { ttlMs: number; trials: number } | undefined;
  /** In how many trials the machine stalled, and the most that it took out of half a TTL. */
  stalls?: { trials: number; worstMs: number } | undefined;
  /** In the files that sent commands, the lines that no trial ran. A lock in another language has none. */
  unreached?: LineRange[] | undefined;
  /** Of each kind, how many faults the plans had and how many fired. */
  faults: Partial<Record<FaultKind, { planned: number; fired: number }>>;
}

/** The smallest fault of one kind that breaks a lock. Null where none up to `triedUpToMs` did, and 0 if it takes none. */
export interface Margin {
  fault: string;
  overlapMs: number | null;
  lostUpdateMs: number | null;
  triedUpToMs: number;
  /** What else its plans have, such as "a failover". */
  needs?: string[];
}

/** How much a log held, and how much was wrong in it. Only a few of the violations are told as findings. */
export interface LogSummary {
  events: number;
  holds: number;
  clients: number;
  keys: number;
  overlaps: number;
  tokenFaults: number;
  /** Lines that were left out: text, other events, attempts, and the damaged ones. Older reports lack it. */
  skipped?: number;
  /** Those of them that may have been lock events. */
  damaged?: number;
}

interface ResultOf<Item> {
  lock: string;
  /** Marks a lock in any language. It is never the command, only a note to fill that in. */
  exec?: string;
  scenario: string | null;
  /** `log` for a history that was recorded elsewhere. */
  engine: History["engine"];
  /** The name and version of the server that ran, or that the simulator models. A log has none. */
  server?: string | undefined;
  trials: number;
  verdict: Verdict;
  /** Why it is inconclusive or not applicable, or what may have been missed beside its findings. */
  reason?: string;
  findings: Item[];
  /** 0 for a log that was checked without a TTL. */
  ttlMs: number;
  /** What the lock lets its holder rely on. Declaring less turns bugs into limits. */
  claims: string;
  /** The same as data, for a lock that the lab ran. */
  promises?: Promises;
  /** How many holders it allows, and which of the declarations that bring more checks it makes. */
  permits?: number;
  declares?: string[];
  guard?: Plan["guard"];
  /** In a replay, tells its plan from others. */
  planDigest?: string;
  /** Neither `--trials` nor `--time` set the length of its search. */
  isDefaultSearch?: boolean;
  /** What experiments showed of the lock. The first of the notes says it in words. */
  learned?: LockFacts;
  /** It renews its lease, and passes its holder no sign of a loss. */
  renewsSilently?: boolean;
  notes: string[];
  /** What its calls threw with no fault. */
  errors?: string[];
  /** What is odd in a log without being a finding, such as a hold with no release. */
  remarks?: string[];
  log?: LogSummary;
  /** The files that `check` judged for this result. */
  inputs?: string[];
  /** How many keys the clients got, and what that cost, in the first trial of a `run` or `replay`. */
  grants?: number;
  cost?: Cost;
  deployment: Deployment;
  expected?: Expectation;
  asExpected?: boolean;
  /** Entries of `accept` that matched no finding. */
  unusedAccepts?: Acceptance[];
  coverage?: Coverage;
  /** In one shard of a search, for the merge. */
  sightings?: Sighting[];
  margins?: Margin[];
  /** The length of the work that the margins hold for. */
  holdMs?: number;
  advice?: TtlAdvice;
}

/** A result as it comes from the lab, with the history that shows each finding. */
export type Result = ResultOf<ReportedFinding & { history: History }> & {
  subject: LockIdentity;
  /** With `--keep-history`, its first trial that found nothing. */
  keptHistory?: History | undefined;
};

/** What the gate made of a result: the exit code that it would give alone, and which of its findings fail the run. */
export type Gated<Of extends { findings: object[] }> = Omit<Of, "findings"> & {
  exitCode: ExitCode;
  findings: (Of["findings"][number] & { fails: boolean })[];
};

/** A result as it is saved. `replay` and `history` are paths from the working directory. `check` gives no `replay`. */
export type SavedResult = Gated<ResultOf<ReportedFinding & { replay?: string; history: string }>> & {
  keptHistory?: string | undefined;
};
export type SavedFinding = SavedResult["findings"][number];

/** The `reason` of a cell that an unfinished run did not get to. */
export const NOT_REACHED = "The run did not get this far.";

export const DEFAULT_OUT = "locklab-report";

export type Command = "run" | "test" | "replay" | "margins" | "check";
export type ExitCode = 0 | 1 | 2 | 3;

/** What `--json` prints, and `report.json` holds. */
export interface Report {
  format: 1;
  command: Command;
  seed: number;
  exitCode: ExitCode;
  /** `running` is what a soak saves as it goes. Either way the report holds only what ran, and its exit code is not 0. */
  unfinished?: "interrupted" | "running" | undefined;
  shard?: ShardRecord | undefined;
  /** How many shards it was merged from. */
  mergedShards?: number | undefined;
  versions: Record<string, string>;
  scenarios?: { name: string; title: string; lesson?: string | undefined; showsCost?: boolean | undefined }[];
  /** Where each format was saved, from the working directory. */
  files: Record<"json" | "html" | "junit" | "markdown", string>;
  results: SavedResult[];
}

/** What `locklab replay` reads. */
export interface SavedPlan {
  format: 1;
  lock: {
    name: string;
    /** From the working directory in which it was saved, and from the plan's own folder. */
    file?: string | undefined;
    fileFromPlan?: string | undefined;
    /** Marks a lock in any language, whose command a replay must be given. An older file has the command itself. */
    exec?: string | undefined;
    env?: Record<string, string> | undefined;
  };
  scenario?: string | null | undefined;
  versions?: Record<string, string> | undefined;
  plan: Plan;
}

export interface SavedHistory extends History {
  lock: Declaration;
  server?: string | undefined;
}

/** What a command found, before it is saved or shown. */
export interface CommandResults
  extends Pick<Report, "command" | "seed" | "scenarios" | "unfinished" | "shard" | "mergedShards"> {
  results: Result[];
  /** The versions of packages, beside those that the results name. */
  versions?: Report["versions"];
}

/** A finding, with the history that shows it. */
export type Evidence = Finding & { history: History; occurrences?: number };
