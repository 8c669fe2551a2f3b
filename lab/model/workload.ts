export const WORKLOAD_NAMES = ["mutex"] as const;
export type WorkloadName = (typeof WORKLOAD_NAMES)[number];

/** A part of a plan, and of all that is made from one or for one. */
export interface OfWorkload {
  /** What the clients do. Default `mutex`. */
  workload?: WorkloadName | undefined;
}

export const workloadNameOf = ({ workload = "mutex" }: OfWorkload): WorkloadName => workload;
