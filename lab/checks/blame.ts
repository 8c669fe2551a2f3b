import { isDesignFault } from "../model/fault-kinds.js";
import { clientOf } from "../model/faults.js";
import type { CheckName } from "../model/finding.js";
import { SERVICES } from "../model/service.js";
import type { FaultSpan, Trial } from "../trial/trial.js";
import type { Detection } from "./detection.js";

/** A bug, unless a design fault that the lock does not claim to survive came first: then it is that fault's doing. */
export function bugUnlessExcused(
  trial: Trial,
  check: CheckName,
  cause: string,
  time: number,
): Omit<Detection, "explain"> {
  const excuse = excuseAt(trial, time, check);
  return excuse ? { check, blame: "limit", cause: excuse.fault.kind, time } : { check, blame: "bug", cause, time };
}

/** The latest design fault by then that the lock does not claim to survive. */
export function excuseAt(trial: Trial, time: number, check?: CheckName): FaultSpan | undefined {
  const { faults, lock, history } = trial;
  const isOfWaiting = check === "stuck" || check === "hang";
  return faults.findLast((span, position) => {
    const { kind } = span.fault;
    if (span.start > time || !isDesignFault(kind)) return false;
    // An everyday fault that takes a session with it excuses the loss of the lock, and not what a client does next.
    const isImplied = kind === "session-loss" && history.plan.faults[span.index]?.kind !== kind;
    if (isImplied && (isOfWaiting || check === "crash" || !tookLock(span, trial))) return false;
    // A lease is there for a dead holder. Only what a server keeps for a connection waits for TCP to notice.
    const waitsForTcp = SERVICES[lock.service ?? "redis"].sessionsEndBy === "disconnection";
    if (kind === "client-vanish" && !(waitsForTcp && isOfWaiting)) return false;
    if (!lock.survives.includes(kind)) return true;
    // A second failover can promote a replica that has not yet synchronised, and nothing survives that.
    const isRepeat = (other: FaultSpan): boolean =>
      other.fault.kind === kind && other.nodes.some((node) => span.nodes.includes(node));
    return kind === "failover" && faults.slice(0, position).some(isRepeat);
  });
}

/** Whether its client worked on what it had then. One that asked again and got a new lease lost only an attempt. */
function tookLock({ fault, start: time }: FaultSpan, { stays, marks }: Trial): boolean {
  return stays.some(
    ({ client, call, start, end }) =>
      client === clientOf(fault) &&
      call.began.time <= time &&
      time <= end &&
      !marks.some(({ writer, part, writes: [at = 0] }) => writer === client && part && at > time && at <= start),
  );
}
