import type { EnterEvent, ExitEvent, LookEvent, ReturnEvent } from "../model/history.js";
import type { CallOptions, LockClient } from "../model/lock.js";
import type { OfWorkload } from "../model/workload.js";
import type { Cancellations } from "./cancellations.js";

/** One call, as the lab orders it from a client. */
export interface CallOrder extends OfWorkload {
  client: string;
  call: number;
  key: string;
  alsoKeys?: string[] | undefined;
  /** A call that the work makes itself. */
  inner?: CallOrder | undefined;
  holdMs: number;
  sliceMs: number;
  heed: boolean;
}

/** A point where the client waits for the lab: to use what the lock protects, and so that a fault can land exactly there. */
export type StepReport =
  EnterEvent | ExitEvent | { type: "read" | "nest" | "worked" | "write"; time: number; client: string; call: number };

/** What the client tells the lab without waiting. */
export type Note = LookEvent | ReturnEvent | { type: "misuse"; message: string };

/** The lab's answer at a step: carry on, the step was refused, or the work now throws or never ends. */
export type Directive = "go" | "refused" | "throw" | "hang";

/** Hears which call the lock's code belongs to, where it calls the work, and what it rejects with. */
interface CallTracer {
  inCall<Value>(call: number, run: () => Value): Value;
  called(what: "work"): void;
  threw(error: unknown): void;
}

/** What an engine gives the workload inside a client. */
export interface ClientHost {
  /** The lab's clock. */
  now(): number;
  /** A timer of the client's own process, so that a pause holds it back. */
  after(ms: number, run: () => void): void;
  note(note: Note): void;
  /** Only a traced trial has one. */
  tracer?: CallTracer | undefined;
  /** Only for a lock that declares `cancels`. */
  cancellations?: Cancellations | undefined;
  step(report: StepReport): Directive | Promise<Directive>;
}

/** What a client does for one order. It ends with a `return` note, and never rejects. */
export type MakeCall = (lock: LockClient<[CallOptions]>, order: CallOrder, host: ClientHost) => Promise<void>;
