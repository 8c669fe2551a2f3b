import { type OfWorkload, type WorkloadName, workloadNameOf } from "../model/workload.js";
import type { Workload } from "./contract.js";
import { mutex } from "./mutex/mutex.js";

export const WORKLOADS: Record<WorkloadName, Workload> = { mutex };

export const workloadOf = (of: OfWorkload): Workload => WORKLOADS[workloadNameOf(of)];
