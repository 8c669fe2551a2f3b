import type { CrashKind } from "../../../../model/history.js";
import type { LockContext, Server } from "../../../../model/lock.js";
import type { Bundle } from "../../../../sandbox/bundle.js";
import type { TraceNote } from "../../../../source/tracer.js";
import type { CallOrder, Directive, Note, StepReport } from "../../../../workload/steps.js";
import type { Traffic } from "../../links/link.js";

export const HEARTBEAT_MS = 500;
export interface ConnectSetting {
  context: LockContext;
  env: Record<string, string>;
  links: Server[];
  isTraced: boolean;
  /** Time 0 of the lab's clock, in ns. */
  origin: string;
}

/** What the lab asks a worker, and waits for. */
export interface WorkerQuestions {
  load(bundle: Bundle): void;
  /** Gives the reason if it failed. */
  connect(setting: ConnectSetting): string | undefined;
  /** By link. */
  traffic(nothing: null): Traffic[];
  /** Answered once the lock has had its turn to act on it. */
  cancel(call: number): void;
  /** Closes the lock, and says whether the process is fit for another trial. */
  retire(nothing: null): boolean;
}

export type WorkerQuestion = {
  [Type in keyof WorkerQuestions]: { type: Type; about: Parameters<WorkerQuestions[Type]>[0] };
}[keyof WorkerQuestions];

export type ToWorker =
  WorkerQuestion | { type: "call"; order: CallOrder } | { type: "directive"; step: number; directive: Directive };

/** What a worker tells the lab of its own accord. */
export type WorkerReport =
  | { type: "step"; step: number; report: StepReport }
  | { type: "note"; note: Note }
  | { type: "trace"; note: TraceNote }
  | { type: "late"; time: number; ms: number }
  | { type: "crash"; how: CrashKind; message: string }
  | { type: "refused"; message: string };

export type FromWorker =
  | WorkerReport
  | { type: "heartbeat" }
  | { type: "reached"; probes: number[] }
  | { type: "answer"; to: keyof WorkerQuestions; value: unknown };
