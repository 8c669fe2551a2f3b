import { DEFAULT_KEY, OTHER_KEY } from "../../../model/keys.js";
import type { Declaration } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import { type ClientPlan, clientName, type Task } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Trigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { boundariesOf, eachAlone, linkFaults } from "./fault-grid.js";
import { longHold, rivals } from "./rivals.js";

const { after, afterCommand, beforeCommand, client } = verbs;

/** The plainest trouble that a renewal can meet. It comes early, so that even a short search has it. */
export function oneError(profile: Profile): ScenarioPlan[] {
  if (profile.workCommands === 0) return [];
  // Where clients time the lease, a rival may have to watch it for a whole lease before it takes over.
  const ttls = LONG_HOLD_TTLS + (profile.learned?.endedBy === "clients" ? 1 : 0);
  return [after("A", "read"), beforeCommand("A", { since: "enter", nth: 2 })].map((when) => ({
    clients: longHold(profile, ttls),
    faults: [verbs.errorReply({ client: "A", when })],
  }));
}

/** One server of several refuses a renewal. The rivals are waiting already, since the next renewal may warn the holder. */
export function oneErrorOfSeveral(profile: Profile): ScenarioPlan[] {
  if (profile.workCommands === 0 || profile.nodes === 1) return [];
  const ttl = ttlOf(profile);
  const everyMs = profile.learned?.renewsEveryMs ?? ttl(0.5);
  return [0, Math.round(1.5 * everyMs)].map((plusMs) => {
    const when = after("A", "read", { plusMs });
    return {
      clients: [client("A", { holdMs: plusMs + everyMs + ttl(0.8) }), ...rivals(profile, when)],
      faults: [verbs.errorReply({ client: "A", nodes: [0], when })],
    };
  });
}

/** With no fault, a waiter gives up for good, and the lock then comes free. */
export function givingUp(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { permits, multi } = lock;
  const waiting = (held: Partial<Task>, wanted: Partial<Task>): ScenarioPlan => ({
    waitMs: ttl(0.2),
    clients: [
      ...range(permits).map((index) => client(clientName(index), { holdMs: ttl(0.6), ...held })),
      client(clientName(permits), { start: after("A", "read", { plusMs: ttl(0.02) }), holdMs: 1, ...wanted }),
    ],
    faults: [],
  });
  const both = { alsoKeys: [OTHER_KEY] };
  return [waiting({}, {}), ...(multi ? [waiting({ key: OTHER_KEY }, both), waiting({}, both)] : [])];
}

/** A waiter loses its session or its place, and is back well before the holder leaves. Others have queued behind it. */
export function lapsedWaiter(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { permits, sessionsEndBy, learned } = profile;
  // Only a holder that renews can outlast a waiter's lease.
  if (!learned?.renews || (sessionsEndBy !== "silence" && !lock.fair)) return [];
  const waiter = clientName(permits);
  const when = after(waiter, "call", { plusMs: ttl(0.25) });
  // A server may be late to end a session.
  const forMs = Math.min(Math.max(learned.leaseMs ?? 0, ttl(1)), ttl(2)) + ttl(0.6);
  const clients = [
    ...range(permits).map((index) => client(clientName(index), { holdMs: forMs + ttl(1.1) })),
    client(waiter, { start: after("A", "read", { plusMs: ttl(0.05) }), holdMs: ttl(0.5) }),
    ...range(permits).map((index) => client(clientName(permits + 1 + index), { start: when, holdMs: ttl(0.5) })),
  ];
  const lasting = [verbs.partition, verbs.pause, verbs.reset].map((verb) => verb({ client: waiter, when, forMs }));
  // Its place outlives this one, and it must not take a second.
  const brief = verbs.reset({ client: waiter, when });
  return eachAlone(clients, [...lasting, brief]).map((plan) => ({ ...plan, waitMs: forMs + ttl(3) }));
}

/** A has one of two keys and is held up. Its lease runs out while it waits for the other, and a third takes it. */
export function secondKey(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  if (!lock.multi || lock.permits > 1) return [];
  const when = afterCommand("A", { nth: profile.grantingCommand });
  const taking = (name: string, key: string, ttls: number): ClientPlan =>
    client(name, { key, start: { ...when, plusMs: ttl(ttls) }, holdMs: ttl(0.8) });
  return [
    [DEFAULT_KEY, OTHER_KEY],
    [OTHER_KEY, DEFAULT_KEY],
  ].map(([first = "", second = ""]) => ({
    clients: [
      client("A", { holdMs: ttl(0.5), alsoKeys: [OTHER_KEY] }),
      taking("B", second, 0.4),
      taking("C", first, 1.05),
    ],
    faults: [verbs.pause({ client: "A", when, forMs: ttl(1.02) })],
  }));
}

/** A locks again while its earlier hold is lost and not yet released. The others come before that, or after. */
export function lockingAgain(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  if (!lock.concurrent) return [];
  const when = after("A", "read");
  const later = (ttls: number): Trigger => ({ ...when, plusMs: ttl(ttls) });
  const losses = [verbs.partition, verbs.pause].map((verb) => verb({ client: "A", when, forMs: ttl(1.3) }));
  const tasks = [{ holdMs: ttl(2) }, { start: later(1.25), holdMs: ttl(LONG_HOLD_TTLS), persistMs: ttl(3) }];
  return losses.flatMap((fault) =>
    [1.1, 2].map((ttls) => ({ clients: [{ name: "A", tasks }, ...rivals(profile, later(ttls))], faults: [fault] })),
  );
}

/** The one calm hold that a search on real servers has the time for at a long TTL. */
export function halfLease(profile: Profile): ScenarioPlan {
  const ttl = ttlOf(profile);
  const late = rivals(profile, after("A", "read", { plusMs: ttl(0.4) }), ttl(0.01));
  return { clients: [client("A", { holdMs: ttl(0.45) }), ...late], faults: [] };
}

/** Faults on a long hold. At a long TTL even the smaller ones outlast a client's own timeouts. */
export function timeouts(profile: Profile): ScenarioPlan[] {
  const { acquiring, firstRenewal } = boundariesOf(profile);

  const faults = [...acquiring, after("A", "read"), ...firstRenewal].flatMap((when) =>
    linkFaults(profile, when, undefined, [0.5, 1.5]),
  );
  return eachAlone(longHold(profile), faults);
}
