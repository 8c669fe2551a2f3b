import type { History } from "../model/history.js";
import type { Trigger } from "../model/trigger.js";
import { after } from "../model/verbs.js";

/**
 * From a calm hold by A. Just before a renewal, the least is left of the lease. Just before the end, no renewal will
 * tell of a loss.
 */
export function worstMoments({ events, roundTripMs }: History, holdMs: number): Trigger[] {
  const readAt = events.find(({ type }) => type === "read")?.time ?? 0;
  const next = events.find(({ type, time }) => time > readAt + roundTripMs && (type === "command" || type === "exit"));
  const offsets = next?.type === "command" ? [next.time - readAt - roundTripMs, holdMs - 2 * roundTripMs] : [];
  return offsets.map((ms) => after("A", "read", { plusMs: Math.max(0, Math.floor(ms)) }));
}
