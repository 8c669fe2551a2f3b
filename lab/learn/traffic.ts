import { isAliveAt } from "../model/marks.js";
import type { Trial } from "../trial/trial.js";

/** The most commands that A sent on one link in a stretch of time. */
function commandsBetween({ commands }: Trial, from = 0, to = 0): number {
  const perNode: number[] = [];
  for (const { client, node, time } of commands) {
    if (client === "A" && time >= from && time <= to) perNode[node] = (perNode[node] ?? 0) + 1;
  }
  return Math.max(0, ...Object.values(perNode));
}

/** What a lock sends, from a call that meets no rival and one long hold with a waiter. */
export function trafficOf(alone: Trial, long: Trial) {
  // What it sends as it connects is no part of a call.
  const askedAt = alone.calls[0]?.began.time ?? 0;
  const granting = alone.marks.find(
    (mark) => alone.mayBeLock(mark) && (mark.writes[0] ?? 0) >= askedAt && isAliveAt(mark, alone.stays[0]?.start ?? 0),
  );
  // A release may come after the call has returned. So may a ping, which is no part of it.
  const removals = alone.marks.flatMap(({ end }) =>
    end?.by === "command" && end.command.client === "A" ? [end.time] : [],
  );
  const releasedAt = Math.max((alone.calls[0]?.end ?? 0) + alone.history.roundTripMs, ...removals);
  const names = alone.commands.map(({ args }) => args[0]?.toLowerCase() ?? "");
  return {
    acquireCommands: commandsBetween(alone, askedAt, alone.stays[0]?.start),
    grantingCommand: Math.max(1, commandsBetween(alone, askedAt, granting?.writes[0])),
    workCommands: commandsBetween(long, (long.stays[0]?.start ?? 0) + long.history.roundTripMs, long.stays[0]?.end),
    releaseCommands: commandsBetween(alone, alone.stays[0]?.end, releasedAt),
    usesScripts: names.includes("evalsha"),
    needsReplicas: names.includes("wait"),
    contendedCommands: long.commands.length,
  };
}
