import type { Result } from "../model/report.js";
import type { Shard } from "../model/shard.js";

/** Told what share of a long job is done, from 0 to 1. */
export type Progress = (share: number) => void;

/** Follows a long job, to report on it before its end. */
export interface Watch<State> {
  /** Once this is aborted, the job starts nothing more and rejects. */
  signal: AbortSignal;
  /** The job says how to get what it has so far, and again whenever that changes. */
  follow(soFar: () => Promise<State>): void;
  /** In a soak: told whenever there is a new finding to save. */
  found?: (() => void) | undefined;
}

/** How much to run. With neither `trials` nor `timeMs`, each command has a fixed amount of its own. */
export interface Budget {
  seed: number;
  trials?: number | undefined;
  timeMs?: number | undefined;
  progress?: Progress | undefined;
  shard?: Shard | undefined;
  watch?: Watch<Result[]> | undefined;
  /** A search ends with the batch that shows a bug, and then leaves the limits out. */
  untilBug?: boolean | undefined;
}
