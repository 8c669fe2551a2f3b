import type { RealEngineName } from "./history.js";
import type { Plan } from "./plan.js";
import type { ServiceName } from "./service.js";

/** A published measurement of lost updates, as plans that the lab can run. */
export interface PublishedExperiment {
  name: string;
  title: string;
  service: ServiceName;
  /** The share of acknowledged updates that its authors lost. */
  published: number;
  /** What a reader must know to compare the figures. */
  caveat: string;
  /** It hands its token to the stock only when `FENCING` is `on`. */
  lockFile: string;
  /** The ways in which the lab can make the published fault. */
  variants: Variant[];
}

export interface Variant {
  name: string;
  /** A trial that lasts about `timeMs`. */
  plan(seed: number, timeMs: number): Plan;
}

export interface UpdateCount {
  acknowledged: number;
  lost: number;
  /** Calls that the stock turned away, and whose clients know it. */
  refused: number;
}

export interface ExperimentOptions {
  engine: RealEngineName;
  seed: number;
  /** For each row, and how long each lasts. */
  trials: number;
  timeMs: number;
}

export interface Measurement extends UpdateCount {
  variant: string;
  fencing: boolean;
  interval: [low: number, high: number];
  /** Why its figures say nothing. */
  problem?: string | undefined;
}
