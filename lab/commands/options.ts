import type { Deployment } from "../model/deployment.js";
import type { FailOn } from "../model/finding.js";
import type { EngineName, RealEngineName } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { ServiceName } from "../model/service.js";
import type { Shard } from "../model/shard.js";

export const DEFAULT_SEED = 42;

/** What every command that judges takes. */
export interface Options {
  /** Default `sim`, and `real` for a lock that the simulator cannot run. */
  engine?: EngineName | undefined;
  /** Default 42; a replay keeps its plan's. */
  seed?: number | undefined;
  trials?: number | undefined;
  /** Goes on until this much time has passed, or `trials` is reached. */
  timeMs?: number | undefined;
  ttlMs?: number | undefined;
  /** Default: the first that the lock declares. */
  deployment?: Deployment | undefined;
  /** Whose reference locks a suite runs, beside those that are named. Default: Redis's, if none is named. */
  services?: ServiceName[] | undefined;
  /** `version` gives the stock an optimistic version check. */
  guard?: Plan["guard"];
  /** Default: every core, or eight real trials at once. */
  workers?: number | undefined;
  /** More variables for the lock to read. `{url}`, `{host}` and `{port}` stand for the first server's. */
  env?: Record<string, string> | undefined;
  /** Replays each simulated finding on real servers. */
  confirm?: boolean | undefined;
  /** The same, on this engine. */
  confirmOn?: RealEngineName | undefined;
  /** The least blame that fails. Default `bug`; for a replay, `limit`. */
  failOn?: FailOn | undefined;
  /** For a replay or a suite: saves the history of a trial that found nothing too. */
  keepHistory?: boolean | undefined;
  /** Runs one part of a suite or a search, for `locklab merge` to join with the others. */
  shard?: Shard | undefined;
}

export const confirmingEngine = ({ confirm, confirmOn }: Options): RealEngineName | undefined =>
  confirmOn ?? (confirm ? "real" : undefined);

export const SUITE_TTL_MS = 1000;

/** Long enough for a busy machine to keep a scenario's timing. */
export const REAL_SUITE_TTL_MS = 2000;

export const TEST_TTL_MS = 3000;
