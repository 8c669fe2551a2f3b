import { DESIGN_FAULTS, type DesignFaultKind } from "../../../model/fault-kinds.js";
import { type Fault, killsClient } from "../../../model/faults.js";
import { type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Trigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { rivals } from "./rivals.js";

const { after, at, client } = verbs;

type Faults = Pick<ScenarioPlan, "faults" | "replicas">;

/** The ways to make each of these design faults hit A at one moment. */
export function designFaultsAt(when: Trigger, kinds: readonly DesignFaultKind[], profile: Profile): Faults[] {
  const ttl = ttlOf(profile);
  const nodes = verbs.grantedTo("A");
  const single = (...faults: Fault[]): Faults[] => faults.map((fault) => ({ faults: [fault] }));
  const ways: Record<DesignFaultKind, Faults[]> = {
    "server-clock-jump": [
      ...single(verbs.serverClockJump({ nodes, when, byMs: ttl(1) })),
      { faults: [verbs.serverClockJump({ when, byMs: ttl(-20) }), verbs.kill({ client: "A", when })] },
    ],
    "client-clock-jump": single(
      verbs.clientClockJump({ client: "A", when, byMs: ttl(-2) }),
      verbs.clientClockJump({ client: "A", when, byMs: ttl(2) }),
      verbs.clientClockJump({ client: "B", when, byMs: ttl(2) }),
    ),
    failover: [ttl(0.05), ttl(3)].map((ms) => ({
      replicas: true,
      faults: [verbs.replicationLag({ when: at(0), ms, forMs: ttl(3) }), verbs.failover({ nodes, when })],
    })),
    "restart-empty": single(verbs.restartEmpty({ nodes, when })),
    eviction: single(verbs.eviction({ nodes, when })),
    "force-unlock": single(verbs.forceUnlock({ client: "A", when })),
    "late-write": single(verbs.lateWrite({ client: "A", when, ms: ttl(0.6) })),
    "hung-holder": single(verbs.hungHolder({ client: "A", when })),
    "client-vanish": single(verbs.clientVanish({ client: "A", when })),
    "session-loss": single(verbs.sessionLoss({ client: "A", when })),
  };
  return kinds.flatMap((kind) => ways[kind]);
}

/** Each design fault on its own, while A holds: these map a lock's limits. */
export function designPlans(profile: Profile, kinds: readonly DesignFaultKind[] = DESIGN_FAULTS): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const when = after("A", "read", { orAtMs: ttl(1) });
  const start = { ...when, plusMs: ttl(0.02) };
  const waiting = rivals(profile, start, ttl(0.1));
  // A holder that is gone for good may keep them out for good, and then it is for the probes to tell.
  const brief = rivals(profile, start, ttl(0.1), ttl(2));
  const isGone = (fault: Fault): boolean => killsClient(fault) || fault.kind === "hung-holder";
  const plans = designFaultsAt(when, kinds, profile).map((design) => ({
    clients: [client("A", { holdMs: ttl(0.8) }), ...(design.faults.some(isGone) ? brief : waiting)],
    ...design,
  }));
  if (profile.minority.length === 0) return plans;
  // With a bare majority, one server's trouble is enough.
  const cut = verbs.partition({ client: "A", nodes: profile.minority, when: at(0), forMs: ttl(1.5) });
  return [...plans, ...plans.map((plan) => ({ ...plan, faults: [cut, ...plan.faults] }))];
}
