import type { Fault } from "../../../model/faults.js";
import { DEFAULT_KEY } from "../../../model/keys.js";
import type { Declaration } from "../../../model/lock.js";
import type { ClientPlan, Task } from "../../../model/plan.js";
import { type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Timeout } from "../../../model/timeouts.js";
import type { CommandTrigger } from "../../../model/trigger.js";
import { after, beforeCommand, client, delay, serverStall } from "../../../model/verbs.js";
import { rivals } from "./rivals.js";

type TimedPlan = ScenarioPlan & { ttlMs: number };

/** Half as long again, since a client may add a random delay before it tries again. */
const past = (ms: number): number => Math.ceil(1.5 * ms) + 50;

/** How long a fault must last for the client to try again and then succeed, and for it to give up. */
function sizesFor({ retry, givesUpMs }: Timeout = {}) {
  const retryMs = retry && Math.min(past(retry.ms), Math.ceil((retry.ms + (givesUpMs ?? Infinity)) / 2));
  const giveUpMs = givesUpMs && past(givesUpMs);
  return { retryMs, giveUpMs, shortestMs: retryMs ?? giveUpMs, longestMs: giveUpMs ?? retryMs };
}

const heldReply = (command: CommandTrigger, ms: number): Fault =>
  delay({ client: "A", when: { ...command, moment: "after" }, direction: "replies", ms });

const stall = (when: CommandTrigger, forMs: number): Fault => serverStall({ when, forMs });

/** The lock with a TTL that outlasts the fault, as it does in production. */
function outlasting(profile: Profile, faultMs: number): Profile {
  const seconds = Math.ceil((1.25 * faultMs) / 1000);
  return profile.isTtlFixed ? profile : { ...profile, ttlMs: Math.max(profile.ttlMs, 1000 * seconds) };
}

const planOf = ({ ttlMs }: Profile, faultMs: number, fault: Fault, clients: ClientPlan[]): TimedPlan => ({
  ttlMs,
  waitMs: Math.max(3 * ttlMs, 2 * faultMs),
  clients,
  faults: [fault],
});

/** A calls again as soon as this task is over, and others come then too. */
function withNextCall(profile: Profile, task: Task): ClientPlan[] {
  const ttl = ttlOf(profile);
  const start = after("A", "return", { round: task.rounds ?? 1 });
  const next = { start, holdMs: ttl(profile.workCommands > 0 ? 1.4 : 0.2), persistMs: ttl(3) };
  return [{ name: "A", tasks: [task, next] }, ...rivals(profile, { ...start, plusMs: ttl(0.1) })];
}

/** Faults just long enough for the client's own timeouts. Where A is alone, the lab's fresh client finds what it left. */
export const timeoutPlans = (profile: Profile, lock: Declaration): TimedPlan[] => [
  ...acquiring(profile),
  ...renewing(profile),
  ...releasing(profile),
  ...(lock.reentrant ? releasingInside(profile) : []),
];

function acquiring(profile: Profile): TimedPlan[] {
  const { retryMs, giveUpMs } = sizesFor(profile.timeouts?.acquire);
  const brief = { holdMs: ttlOf(profile)(0.05) };
  const alone = [client("A", brief)];
  const granting = beforeCommand("A", { nth: profile.grantingCommand });
  const last = beforeCommand("A", { nth: profile.acquireCommands });
  const resending = (ms: number): TimedPlan[] => [
    planOf(profile, ms, stall(granting, ms), alone),
    ...(last.nth > granting.nth ? [granting, last] : [granting]).map((command) =>
      planOf(outlasting(profile, ms), ms, heldReply(command, ms), alone),
    ),
  ];
  const givingUp = (ms: number): TimedPlan[] => [
    planOf(profile, ms, stall(granting, ms), alone),
    planOf(profile, ms, heldReply(granting, ms), withNextCall(profile, brief)),
  ];
  return [...(retryMs ? resending(retryMs) : []), ...(giveUpMs ? givingUp(giveUpMs) : [])];
}

/** A renewal that is sent again looks like the next one, so it is taken to have the timeouts of the other commands. */
function renewing(profile: Profile): TimedPlan[] {
  const { shortestMs, longestMs } = sizesFor(profile.timeouts?.acquire ?? profile.timeouts?.release);
  if (!shortestMs || !longestMs || profile.workCommands === 0) return [];
  const ttl = ttlOf(profile);
  const renewal = beforeCommand("A", { since: "enter" });
  const holdMs = (profile.learned?.renewsEveryMs ?? ttl(0.5)) + ttl(0.1);
  return [
    planOf(profile, longestMs, heldReply(renewal, longestMs), withNextCall(profile, { holdMs: holdMs + longestMs })),
    // The work ends meanwhile, so that the renewal can be sent again after the release.
    planOf(profile, shortestMs, stall(renewal, shortestMs), [client("A", { holdMs })]),
  ];
}

/** It is A's second release, which has no script to load. */
function releasing(profile: Profile): TimedPlan[] {
  const { shortestMs, longestMs } = sizesFor(profile.timeouts?.release);
  if (!shortestMs || !longestMs) return [];
  const twice = { holdMs: ttlOf(profile)(0.05), rounds: 2 };
  const release = beforeCommand("A", { since: "exit", round: 2 });
  const long = outlasting(profile, shortestMs);
  // They hold the lock by the time that the release is sent again.
  const heirs = rivals(long, after("A", "exit", { round: 2 }), shortestMs + ttlOf(long)(0.05));
  return [
    planOf(long, shortestMs, heldReply(release, shortestMs), [client("A", twice), ...heirs]),
    planOf(profile, longestMs, stall(release, longestMs), withNextCall(profile, twice)),
  ];
}

/** The release of an inner call is sent again, and may take the outer call's hold too. */
function releasingInside(profile: Profile): TimedPlan[] {
  const { retryMs } = sizesFor(profile.timeouts?.release);
  if (!retryMs) return [];
  const holdMs = 2400;
  const long = outlasting(profile, retryMs + holdMs);
  // The middle of the inner call's work, which begins a quarter of the way in and lasts an eighth.
  const when = after("A", "read", { round: 2, plusMs: holdMs * (1 / 4 + 1 / 16) });
  const clients = [client("A", { holdMs, rounds: 2, innerKey: DEFAULT_KEY }), ...rivals(long, when, ttlOf(long)(0.05))];
  return [planOf(long, retryMs, delay({ client: "A", when, direction: "replies", ms: retryMs }), clients)];
}
