import type { Plan } from "../model/plan.js";
import type { ServiceName } from "../model/service.js";

/** A published measurement of lost updates, as plans that the lab can run. */
export interface Experiment {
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
