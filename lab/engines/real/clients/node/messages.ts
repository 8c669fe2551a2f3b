import type { CrashKind } from "../../../../model/history.js";
import type { LockContext, Server } from "../../../../model/lock.js";
import type { Bundle } from "../../../../sandbox/bundle.js";
import type { CallOrder, Directive, Note, StepReport } from "../../../../workload/steps.js";

export const HEARTBEAT_MS = 500;
/** A timer that is later than this was held up by the machine, or by a pause. */
export const LATE_MS = 10;

/** The bytes on a client's open sockets to one server. */
export interface Traffic {
  /** One of them has yet to begin its handshake. */
  dialling: boolean;
  sent: number;
  received: number;
}

/** The address by which a lock knows a server, and that of its client's link to it. */
export interface LinkAddresses {
  dialled: Server;
  own: Server;
}

export interface ConnectSetting {
  context: LockContext;
  env: Record<string, string>;
  links: LinkAddresses[];
  /** Time 0 of the lab's clock, in ns. */
  origin: string;
}

/** What the lab asks a worker, and waits for. */
export interface Questions {
  load(bundle: Bundle): void;
  /** Gives the reason if it failed. */
  connect(setting: ConnectSetting): string | undefined;
  /** By link. */
  traffic(nothing: null): Traffic[];
  /** Closes the lock, and says whether the process is fit for another trial. */
  retire(nothing: null): boolean;
}

export type Question = {
  [Type in keyof Questions]: { type: Type; about: Parameters<Questions[Type]>[0] };
}[keyof Questions];

export type ToWorker =
  Question | { type: "call"; order: CallOrder } | { type: "directive"; step: number; directive: Directive };

/** What a worker tells the lab of its own accord. */
export type Report =
  | { type: "step"; step: number; report: StepReport }
  | { type: "note"; note: Note }
  | { type: "late"; time: number; ms: number }
  | { type: "crash"; how: CrashKind; message: string }
  | { type: "refused"; message: string };

export type FromWorker = Report | { type: "heartbeat" } | { type: "answer"; to: keyof Questions; value: unknown };
