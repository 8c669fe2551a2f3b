import type { Fault } from "../../../model/faults.js";
import type { ClientPlan } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Trigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { boundariesOf } from "./fault-grid.js";
import { rivals } from "./rivals.js";

const { after, afterCommand, client } = verbs;

/** In a plan that cuts a member off, A and B talk to the two followers, and this client to the leader. */
const ON_LEADER = "C";

/** `name` works for several TTLs, and its rivals wait from its first command on. */
function contest(profile: Profile, name: string): ClientPlan[] {
  const ttl = ttlOf(profile);
  const start = afterCommand(name, { plusMs: ttl(0.02), orAtMs: ttl(0.1) });
  const waiting = rivals(profile, start).map((rival) => (rival.name === name ? { ...rival, name: "A" } : rival));
  return [client(name, { holdMs: ttl(LONG_HOLD_TTLS) }), ...waiting];
}

/**
 * What befalls three members during a long hold. The first plan of each family comes early in a search, so that is the
 * one which shows most: a follower that is cut off as its holder's work begins.
 */
export function consensusPlans(profile: Profile): ScenarioPlan[] {
  const { acquiring, working, releasing } = boundariesOf(profile);
  const moments = [after("A", "read"), ...acquiring, ...releasing];
  const renewals = working.filter(({ moment }) => moment === "after");
  const during = (holder: string, fault: Fault): ScenarioPlan => ({
    replicas: true,
    clients: contest(profile, holder),
    faults: [fault],
  });
  // For longer than a session lasts: a holder's follower, a holder's leader, and a waiter's follower.
  const cut = (name: string, when: Trigger): Fault =>
    verbs.memberPartition({ client: name, when, forMs: ttlOf(profile)(LONG_HOLD_TTLS) });
  return [
    ...[...moments, ...renewals].map((when) => during("A", cut("A", when))),
    during(ON_LEADER, cut(ON_LEADER, after(ON_LEADER, "read"))),
    during("A", cut("B", afterCommand("B", { nth: profile.grantingCommand }))),
    ...moments.map((when) => during("A", verbs.leaderLoss({ when }))),
  ];
}
