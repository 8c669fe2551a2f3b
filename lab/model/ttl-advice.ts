/** What a user expects to befall one hold of the lock. */
export interface ExpectedFaults {
  /** The longest that the holder's process is frozen. */
  pauseMs: number;
  /** How late each of its requests, and each reply, may be. */
  delayMs: number;
}

/** The answer to "which TTL?". */
export interface TtlAdvice extends ExpectedFaults {
  /** `irrelevant`: it holds as it is, on a lease that no TTL sets. `none`: no TTL that was tried holds. */
  outcome: "recommended" | "irrelevant" | "none" | "inconclusive";
  /** Null unless one is recommended. */
  ttlMs: number | null;
  /** Its own lease, if it ignores the TTL that it is given. */
  fixedLeaseMs?: number;
  /** The longest TTL that was tried and did not hold, below the recommended one if there is one. */
  failed?: { ttlMs: number; reason: string };
  /** Where it held: in how many trials, and in how many of those the faults kept the client from getting the lock. */
  held?: {
    trials: number;
    refused: number;
    /** How long a dead holder keeps others out. */
    waitAfterDeath: number | "connection" | "endless";
  };
}
