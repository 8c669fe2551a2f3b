import type { Arbitrary } from "fast-check";
import type { Check } from "../checks/detection.js";
import type { HistoryEvent } from "../model/history.js";
import type { LiveMarks } from "../model/live-marks.js";
import type { Declaration } from "../model/lock.js";
import type { Plan } from "../model/plan.js";
import type { LongTtl, Profile } from "../model/profile.js";
import type { StepReport } from "./steps.js";

/** What clients do, which plans make sense for that, and which checks judge it. Its call in a client is in `calls.ts`. */
export interface Workload {
  /** Called in the lab, once for each trial. */
  begin(host: TrialHost, calls: OpenCalls): WorkloadRun;
  /** Loaded on demand, since only a search draws plans. */
  plans(): Promise<WorkloadPlans>;
  /** Of two findings at one moment, that of the earlier check is told first. */
  checks: readonly Check[];
}

/** The lab's side of a workload in one trial. */
export interface WorkloadRun {
  /** Hears of each step of the plan's own calls, and serves what the work uses. False refuses the step. */
  serve(step: StepReport, key: string): boolean;
  /** Called whenever the plan is over and all is quiet. It must start something more, or end the trial. */
  afterPlan(): void;
}

export interface WorkloadPlans {
  /** The systematic part of a search, the likeliest first. */
  sweep(profile: Profile, lock: Declaration, seed: number, long?: LongTtl): Plan[];
  /** With `design`, one fault of each plan is a design fault. */
  random(profile: Profile, lock: Declaration, design: boolean): Arbitrary<Plan>;
}

/** What a fault has told a client's work to do at its next step. */
export interface WorkFaults {
  throws?: boolean;
  hangs?: boolean;
  lateWriteMs?: number;
}

/** What the director gives a workload. */
export interface TrialHost {
  plan: Plan;
  nodes: number;
  roundTripMs: number;
  marks: LiveMarks;
  now(): number;
  /** The trial waits for it. */
  schedule(ms: number, run: () => void): void;
  record(event: HistoryEvent): void;
  workFaults(client: string): WorkFaults | undefined;
  hasFaultFired(): boolean;
  end(): void;
}

/** What a workload may ask of the trial's calls. */
export interface OpenCalls {
  /** Whether a living client's call has not returned. */
  readonly hasPending: boolean;
  readonly hasProbeEntered: boolean;
  /** Sends in a fresh client, which only asks whether the lock can be had. */
  probe(client: string, key: string): void;
}
