import type { ClientPlan } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Trigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { boundaries } from "./fault-grid.js";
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

/** Each point of A's call but its work. */
const momentsOf = ({ acquireCommands, releaseCommands }: Profile): Trigger[] => [
  after("A", "read"),
  ...boundaries("A", "call", acquireCommands),
  ...boundaries("A", "exit", releaseCommands),
];

function leaderLosses(profile: Profile): ScenarioPlan[] {
  const clients = contest(profile, "A");
  return momentsOf(profile).map((when) => ({ replicas: true, clients, faults: [verbs.leaderLoss({ when })] }));
}

/** For longer than a session lasts: a holder's follower, a holder's leader, and a waiter's follower. */
function memberPartitions(profile: Profile): ScenarioPlan[] {
  const forMs = ttlOf(profile)(LONG_HOLD_TTLS);
  const cut = (name: string, holder: string, when: Trigger): ScenarioPlan => ({
    replicas: true,
    clients: contest(profile, holder),
    faults: [verbs.memberPartition({ client: name, when, forMs })],
  });
  const renewals = boundaries("A", "enter", profile.workCommands).filter(({ moment }) => moment === "after");
  return [
    ...[...momentsOf(profile), ...renewals].map((when) => cut("A", "A", when)),
    cut(ON_LEADER, ON_LEADER, after(ON_LEADER, "read")),
    cut("B", "A", afterCommand("B", { nth: profile.grantingCommand })),
  ];
}

/**
 * What befalls three members during a long hold. A search begins with the first plan of each family, so that is the
 * one which shows most: a follower that is cut off as its holder's work begins.
 */
export const consensusPlans = (profile: Profile): ScenarioPlan[] => [
  ...memberPartitions(profile),
  ...leaderLosses(profile),
];
