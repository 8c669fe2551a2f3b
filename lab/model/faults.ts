import type { FaultFields, FaultKind } from "./fault-kinds.js";
import type { Trigger } from "./trigger.js";

export type FaultOf<Kind extends FaultKind> = { kind: Kind; when: Trigger } & FaultFields[Kind];
export type Fault = { [Kind in FaultKind]: FaultOf<Kind> }[FaultKind];

export const clientOf = (fault: Fault): string | undefined => ("client" in fault ? fault.client : undefined);

export const killsClient = (fault: Fault): fault is FaultOf<"kill"> | FaultOf<"client-vanish"> =>
  fault.kind === "kill" || fault.kind === "client-vanish";

/** How long after a vanished host is back a silent connection to it is reset, as by a TCP keepalive probe. */
export const KEEPALIVE_MS = 10_000;

/** How long after it has healed a fault can still catch a client out. */
export const aftermathMs = (fault: Fault): number =>
  fault.kind === "server-down" && fault.vanishes ? KEEPALIVE_MS : 0;

/** How long a fault lasts; 0 for one that is over at once. */
export function durationOf(fault: Fault): number {
  if (fault.kind === "delay" || fault.kind === "replication-lag") return fault.forMs ?? fault.ms;
  return ("forMs" in fault ? fault.forMs : undefined) ?? 0;
}

/** What a fault does to the offset of its servers' clocks from the lab's, if anything. */
export function clockChangeOf(fault: Fault): ((offsetMs: number) => number) | undefined {
  if (fault.kind === "server-clock-jump") return (offsetMs) => offsetMs + fault.byMs;
  // The replica is another machine, with a clock of its own.
  return fault.kind === "failover" ? () => 0 : undefined;
}
