import { type WorkloadName, workloadNameOf } from "../model/workload.js";
import { buyOne } from "./mutex/call.js";
import type { MakeCall } from "./steps.js";

/** Apart from the rest of each workload, so that a client's process loads no checks. */
export const CALLS: Record<WorkloadName, MakeCall> = { mutex: buyOne };

export const runCall: MakeCall = (lock, order, host) => CALLS[workloadNameOf(order)](lock, order, host);
