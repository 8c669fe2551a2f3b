export interface Percentiles {
  p50: number;
  p99: number;
}

/** What a lock cost in one trial. A figure is null where the trial gave nothing to measure it by. */
export interface Cost {
  /** Simulated times are virtual: they show waiting, and not the speed of a machine. */
  simulated: boolean;
  calls: number;
  acquisitions: number;
  successRate: number | null;
  waitMs: Percentiles | null;
  holdMs: Percentiles | null;
  acquisitionsPerSecond: number | null;
  commandsPerAcquisition: number | null;
  commandLatencyMs: Percentiles | null;
  recoveryMs: number | null;
  evenness: number | null;
}

/** What lost updates did to the stock. */
export interface Damage {
  inStock: number;
  /** The sales that were accepted, and what the stock then said was left. */
  sales: number;
  left: number;
  /** Those two together: what will have been sold when the stock says 0. */
  sold: number;
}

export const damageWords = ({ inStock, sales, left }: Damage): string =>
  `The shop sold ${sales} of its ${inStock} items, but the stock still shows ${left}.`;
