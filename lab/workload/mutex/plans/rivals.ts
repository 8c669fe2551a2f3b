import { range } from "../../../model/numbers.js";
import { type ClientPlan, clientName } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type Profile, ttlOf } from "../../../model/profile.js";
import type { Trigger } from "../../../model/trigger.js";
import { after, client } from "../../../model/verbs.js";

/** As many as it takes to fill every permit, each keeping on until it gets in. */
export function rivals(
  profile: Profile,
  start: Trigger,
  holdMs = ttlOf(profile)(0.8),
  persistMs = ttlOf(profile)(5),
): ClientPlan[] {
  return range(profile.permits).map((index) => client(clientName(index + 1), { start, holdMs, persistMs }));
}

/** Rivals that came sooner would only poll, which takes most of a trial's time. */
const afterFirstLease = (profile: Profile): Trigger => after("A", "call", { plusMs: ttlOf(profile)(1.05) });

/** One more than those. */
export const latecomer = (profile: Profile, start: Trigger, holdMs: number): ClientPlan =>
  client(clientName(profile.permits + 1), { start, holdMs, persistMs: ttlOf(profile)(3) });

export const shortHold = (profile: Profile): ClientPlan[] => [
  client("A", { holdMs: ttlOf(profile)(0.2) }),
  ...rivals(profile, afterFirstLease(profile)),
];

/** A works for several TTLs, and rivals come meanwhile. */
export function longHold(profile: Profile, ttls = LONG_HOLD_TTLS): ClientPlan[] {
  const ttl = ttlOf(profile);
  const rivalsMs = ttl(profile.workCommands > 0 && profile.permits > 1 ? 1.5 : 0.8);
  return [client("A", { holdMs: ttl(ttls) }), ...rivals(profile, afterFirstLease(profile), rivalsMs)];
}
