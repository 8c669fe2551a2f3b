import type { Fault } from "../../../model/faults.js";
import { DEFAULT_KEY, OTHER_KEY } from "../../../model/keys.js";
import type { Declaration } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import { type ClientPlan, clientName, hangLimitMs, type Plan, type Task } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type LongTtl, type Profile, planBase, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import { unsupportedOnService } from "../../../model/service.js";
import * as verbs from "../../../model/verbs.js";
import { cancelPlans } from "./cancel-sweep.js";
import { consensusPlans } from "./consensus-sweep.js";
import { designPlans } from "./design-sweep.js";
import {
  givingUp,
  halfLease,
  lapsedWaiter,
  lockingAgain,
  oneError,
  oneErrorOfSeveral,
  secondKey,
  timeouts,
} from "./duty-sweep.js";
import { boundaries, boundariesOf, crossed, eachAlone, MAX_COMMANDS } from "./fault-grid.js";
import { interleaved, likeliestFirst, type SweepEntry } from "./order.js";
import { outagePlans, slotPlans } from "./outage-sweep.js";
import { kindOfPlan } from "./plan-kind.js";
import { RANKING } from "./ranking.js";
import { latecomer, longHold, rivals, shortHold } from "./rivals.js";
import { timeoutPlans } from "./timeout-sweep.js";

const { after, afterCommand, at, beforeCommand, client } = verbs;

/** What clearing a dead holder's lock may add to an acquire, which no calm run shows. */
const TAKEOVER_COMMANDS = 2;

/** The systematic part of a search, the likeliest plans first. */
export function sweepPlans(profile: Profile, lock: Declaration, seed: number, long?: LongTtl): Plan[] {
  return likeliestFirst(sweepEntries(profile, lock, seed, long), RANKING).map(({ plan }) => plan);
}

/** Each kind of fault at each command boundary of a calm run. Plans get their seeds here, so no ranking changes them. */
export function sweepEntries(profile: Profile, lock: Declaration, seed: number, long?: LongTtl): SweepEntry[] {
  const [contests, errors, errorsOfSeveral] = [calm(profile, lock), oneError(profile), oneErrorOfSeveral(profile)];
  const plainest = [contests[0], ...errors, ...errorsOfSeveral];
  const families = [
    contests,
    errors,
    errorsOfSeveral,
    timeoutPlans(profile, lock),
    givingUp(profile, lock),
    lapsedWaiter(profile, lock),
    lockingAgain(profile, lock),
    secondKey(profile, lock),
    cancelPlans(profile, lock),
    designPlans(profile),
    quorum(profile, lock),
    holder(profile, lock),
    waiter(profile, lock),
    nextCall(profile),
    lateLastReply(profile, lock),
    takeover(profile),
    declaredFeatures(profile, lock),
    outagePlans(profile),
    slotPlans(profile),
    consensusPlans(profile),
    long ? longPlans(long, lock) : [],
  ];
  const possible = families.map((plans, family) =>
    plans.filter((part) => !unsupportedOnService(profile.service, part)).map((part) => ({ part, family })),
  );
  return interleaved(possible).map(({ part, family }, index) => {
    const plan = { ...planBase(profile, 0), ...part, seed: seed + index };
    return { plan, kind: kindOfPlan(plan, profile, long), family, isPlainest: plainest.includes(part) };
  });
}

/** A part of the sweep at the long TTL. */
function longPlans({ profile, breadth }: LongTtl, lock: Declaration): ScenarioPlan[] {
  const plans = {
    one: () => [halfLease(profile)],
    calm: () => [halfLease(profile), { clients: longHold(profile), faults: [] }],
    all: () => [...calm(profile, lock), ...timeouts(profile)],
  }[breadth]();
  // A short lease is over before an election is, which would hide what the failover does.
  const elections = profile.deployment === "standalone" ? [] : designPlans(profile, ["failover"]);
  return [...plans, ...elections].map((plan) => ({ ...planBase(profile, 0), ...plan }));
}

function calm(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const buyers = range(profile.permits + 2).map((index) =>
    client(clientName(index), { holdMs: ttl(0.05), rounds: 3, persistMs: ttl(3) }),
  );
  const contests = [buyers, ...[0.2, 0.8, 1.4, LONG_HOLD_TTLS].flatMap((hold) => contestsOf(profile, lock, hold))];
  return contests.map((clients) => ({ clients, faults: [] }));
}

/** What a lock declares beyond plain locking: a queue, reentry, several keys. */
function declaredFeatures(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { fair, reentrant, multi } = lock;
  const holdMs = ttl(0.6);
  const waiting = (task?: Partial<Task>): ClientPlan[] =>
    rivals(profile, after("A", "read")).map((rival) => ({
      ...rival,
      tasks: rival.tasks.map((usual) => ({ ...usual, ...task })),
    }));
  const queue = range(5).map((index) =>
    client(clientName(index), { start: at(ttl(0.03) * index), holdMs: ttl(0.2), rounds: 2 }),
  );
  const contests = [
    ...(fair ? [queue] : []),
    ...(reentrant ? [[client("A", { holdMs, innerKey: DEFAULT_KEY }), ...waiting()]] : []),
    ...(multi ? [[client("A", { holdMs, alsoKeys: [OTHER_KEY] }), ...waiting({ key: OTHER_KEY })]] : []),
    ...(multi ? [[client("A", { holdMs, key: OTHER_KEY }), ...waiting({ alsoKeys: [OTHER_KEY] })]] : []),
  ];
  const moments = [...boundariesOf(profile).acquiring, ...boundaries("A", "enter", reentrant ? 2 : 0)];
  return contests.flatMap((clients) => [{ clients, faults: [] }, ...crossed(profile, lock, clients, moments, false)]);
}

/** Faults on the first holder, while others wait for the lock. */
function holder(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const { acquiring, working, releasing } = boundariesOf(profile);
  const short = [...acquiring, after("A", "read"), after("A", "worked"), ...releasing];
  const long = [...acquiring, after("A", "read"), ...working];
  const [early, withSibling] = contestsOf(profile, lock, 0.2);
  return [
    ...crossed(profile, lock, shortHold(profile), short, true),
    ...crossed(profile, lock, longHold(profile), long, true),
    ...crossed(profile, lock, early, acquiring, false),
    ...crossed(profile, lock, withSibling, short, false),
  ];
}

/** Faults on a client that is waiting, whose holder releases meanwhile. */
function waiter(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const late = latecomer(profile, after("A", "return"), ttl(0.8));
  const clients = [client("A", { holdMs: ttl(0.2) }), ...rivals(profile, after("A", "read")), late];
  // With sessions, it takes that many to open one, join the queue, look at it and watch the one ahead.
  const commands = profile.sessionsEndBy === "silence" ? 5 : 3;
  return crossed(profile, lock, clients, boundaries("B", "call", commands), false);
}

/** A's last word from the servers comes late, and it reaches them no more: a lease counted from a reply shows. */
function lateLastReply(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { acquiring, working } = boundariesOf(profile);
  const [clients = []] = contestsOf(profile, lock, LONG_HOLD_TTLS);
  return [...acquiring, ...working]
    .filter(({ moment }) => moment === "after")
    .map((when) => ({
      clients,
      faults: [
        verbs.delay({ client: "A", when, direction: "replies", ms: ttl(0.5) }),
        verbs.delay({ client: "A", when, direction: "requests", ms: ttl(LONG_HOLD_TTLS) }),
      ],
    }));
}

/** Two clients find a dead holder's lease just run out, and the first is slow to act on what it saw. */
function takeover(profile: Profile): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const taker = (name: string, lateTtls: number): ClientPlan =>
    client(name, { start: after("A", "read", { plusMs: ttl(lateTtls) }), holdMs: ttl(0.8) });
  const clients = [client("A", { holdMs: ttl(0.2) }), taker("B", 1.1), taker("C", 1.2)];
  return range(Math.min(MAX_COMMANDS.call, profile.acquireCommands + TAKEOVER_COMMANDS)).map((index) => ({
    clients,
    faults: [
      verbs.kill({ client: "A", when: after("A", "read") }),
      verbs.delay({
        client: "B",
        when: beforeCommand("B", { nth: index + 1 }),
        direction: "requests",
        ms: ttl(0.4),
      }),
    ],
  }));
}

/** A passing fault in one call must leave the client fit for its next, long one. */
function nextCall(profile: Profile): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { workCommands } = profile;
  const next = { start: after("A", "return"), holdMs: ttl(LONG_HOLD_TTLS), persistMs: ttl(3) };
  const holdMs = ttl(workCommands > 0 ? (1.2 * LONG_HOLD_TTLS) / workCommands : 0.2);
  const clients = [
    { name: "A", tasks: [{ holdMs }, next] },
    ...rivals(profile, after("A", "call", { round: 2, plusMs: ttl(1.2) })),
  ];
  const { acquiring, firstRenewal, releasing } = boundariesOf(profile);
  const faults = [...acquiring, ...firstRenewal, ...releasing].flatMap((when) => [
    verbs.reset({ client: "A", when }),
    ...(when.moment === "before" ? [verbs.errorReply({ client: "A", when })] : []),
  ]);
  return eachAlone(clients, [...faults, verbs.workThrows({ client: "A", when: after("A", "worked") })]);
}

/** What only a lock on several servers can get wrong. */
function quorum(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { nodes, permits } = lock;
  const { minority } = profile;
  if (nodes === 1) return [];
  const forMs = hangLimitMs(planBase(profile, 0)) + ttl(2);
  const one = [client("A", { holdMs: ttl(0.2), persistMs: ttl(3.5) })];
  const lasting = [at(0), after("A", "read")].flatMap((when) => [
    verbs.serverDown({ nodes: minority, when, forMs: ttl(4) }),
    verbs.partition({ client: "A", nodes: minority, when, forMs }),
  ]);
  // Each client is kept from another part of the servers, so that no two majorities are the same.
  const crowd = range(permits + 1).map((index) =>
    client(clientName(index), { start: at(ttl(0.1) * index), holdMs: ttl(0.8), persistMs: ttl(0.5) }),
  );
  const lost = Math.max(1, minority.length);
  const splits = [verbs.errorReply, verbs.partition, verbs.reset].map((verb) =>
    crowd.map(({ name }, index): Fault => {
      const cut = { client: name, nodes: range(lost).map((offset) => (index * lost + offset) % nodes), when: at(0) };
      return verb === verbs.errorReply ? verbs.errorReply(cut) : verb({ ...cut, forMs: ttl(1.5) });
    }),
  );
  return [
    ...(minority.length > 0 ? eachAlone(one, lasting) : []),
    ...splits.map((faults) => ({ clients: crowd, faults })),
  ];
}

/** A holds for so many TTLs while others wait: other clients, and then a second call of its own too. */
function contestsOf(profile: Profile, lock: Declaration, hold: number): ClientPlan[][] {
  const ttl = ttlOf(profile);
  const first = { holdMs: ttl(hold) };
  const start = afterCommand("A", { plusMs: ttl(0.02), orAtMs: ttl(0.1) });
  const alone = [client("A", first), ...rivals(profile, start)];
  if (!lock.concurrent) return [alone];
  const sibling = { start, holdMs: ttl(0.8), persistMs: ttl(5) };
  const later = rivals(profile, after("A", "enter", { round: 2, orAtMs: ttl(3) }), ttl(0.2));
  return [alone, [{ name: "A", tasks: [first, sibling] }, ...later]];
}
