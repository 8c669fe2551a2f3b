import type { Fault } from "../../../model/faults.js";
import type { Plan } from "../../../model/plan.js";
import type { LongTtl, Profile } from "../../../model/profile.js";
import type { Trigger } from "../../../model/trigger.js";

/**
 * What a plan does, in words that are the same for the like plan of any lock, such as
 * "long hold, next at call: error-reply before enter 2". Sizes are in TTLs.
 */
export function kindOfPlan({ ttlMs, waitMs, clients, faults }: Plan, profile: Profile, long?: LongTtl): string {
  const holds = (clients[0]?.tasks ?? []).map(({ holdMs }) => holdWords(holdMs / ttlMs));
  const next = clients.flatMap(({ tasks }) => tasks)[1];
  const calls = [
    `${holds.join(" and ")} hold`,
    next && `next at ${next.start ? eventWords(next.start) : "once"}`,
    waitMs < ttlMs && "short wait",
    ttlMs === long?.profile.ttlMs && "long TTL",
  ];
  const troubles = new Set(faults.map((fault) => `${faultWords(fault, ttlMs)} ${momentWords(fault.when, profile)}`));
  return `${calls.filter(Boolean).join(", ")}: ${[...troubles].join(", ") || "no fault"}`;
}

const holdWords = (ttls: number): string =>
  ttls > 2 ? "long" : ttls > 1.2 ? "overdue" : ttls > 0.7 ? "full" : "short";

/** A size that is no round share of the TTL was fitted to the lock, such as to its client's timeout. */
function sizeWords(ms: number, ttlMs: number): string {
  const ttls = Math.round((20 * ms) / ttlMs) / 20;
  return Math.abs(ttls * ttlMs - ms) < 1 ? String(ttls) : "fitted";
}

const eventWords = (when: Trigger): string => (when.on === "step" ? when.step : when.on);

/** It goes by a fault's fields, so a new kind of fault needs nothing here. */
function faultWords({ kind, when: _, ...fields }: Fault, ttlMs: number): string {
  const details = Object.entries(fields).flatMap(([name, value]: [string, unknown]) => {
    if (name === "client") return value === "A" ? [] : "of another";
    if (name === "nodes") return Array.isArray(value) ? (value.length > 1 ? "on several" : "on one") : [];
    if (typeof value === "number") return sizeWords(value, ttlMs);
    return typeof value === "string" ? value : value ? name : [];
  });
  return [kind, ...details].join(" ");
}

/** An acquire's commands count from the one that takes the lock, however many a client sends before it. */
function momentWords(when: Trigger, { grantingCommand }: Profile): string {
  if (when.on !== "command") return `at ${eventWords(when)}`;
  if (when.since !== "call") return `${when.moment} ${when.since} ${when.nth}`;
  const offset = when.nth - grantingCommand;
  return `${when.moment} grant${offset > 0 ? "+" : ""}${offset || ""}`;
}
