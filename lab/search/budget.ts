import type { EventEmitter } from "node:events";
import type { Result } from "../model/report.js";
import type { Shard } from "../model/shard.js";

export interface ProgressEvents {
  /** What share of one stage of the work is done, from 0 to 1. */
  progress: [stage: string, share: number];
  /** What is on disk is out of date: the work has begun, or has a new finding. */
  news: [];
}

/** How much to run. With neither `trials` nor `timeMs`, each command has a fixed amount of its own. */
export interface Budget {
  seed: number;
  trials?: number | undefined;
  timeMs?: number | undefined;
  shard?: Shard | undefined;
  /** A search ends with the batch that shows a bug, and then leaves the limits out. */
  untilBug?: boolean | undefined;
  /** A soak is saved as it goes, so it shrinks each new kind of finding at once. */
  isSoak?: boolean | undefined;
  /** Each cell keeps the history of its first trial that finds nothing. */
  keepHistory?: boolean | undefined;
  /** Once this is aborted, the work starts nothing more and rejects. */
  signal?: AbortSignal | undefined;
  events?: EventEmitter<ProgressEvents> | undefined;
}

/** Many trials that make up some results, which can be asked for before the end too. */
export interface TrialSeries {
  run(): Promise<Result[]>;
  soFar?(): Promise<Result[]>;
}
