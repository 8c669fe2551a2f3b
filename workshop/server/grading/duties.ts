import { DEFAULT_SEED } from "../../../lab/commands/options.js";
import type { LockUnderTest } from "../../../lab/learn/lock-under-test.js";
import type { History } from "../../../lab/model/history.js";
import { OTHER_KEY } from "../../../lab/model/keys.js";
import { clientName } from "../../../lab/model/plan.js";
import { LONG_HOLD_TTLS, planBase, ttlOf } from "../../../lab/model/profile.js";
import type { ScenarioPlan } from "../../../lab/model/scenario.js";
import { after, at, client, serverDown, workThrows } from "../../../lab/model/verbs.js";
import { duration } from "../../../lab/model/words.js";
import { holdsOf } from "../../../lab/trial/claims.js";
import { type Stay, Trial } from "../../../lab/trial/trial.js";
import type { Terms } from "./terms.js";

const BUYERS = Array.from({ length: 8 }, (_, index) => clientName(index));
/** In TTLs: far more than a few round trips, and far less than the wait for a lease that nobody released. */
const PROMPT = 0.25;

/** The search looks for harm, and a lock that does nothing does none. These plans ask it to be of use. */
function dutiesOf({ profile, lock }: LockUnderTest) {
  const ttl = ttlOf(profile);
  const brief = { holdMs: ttl(0.02) };
  const long = { holdMs: ttl(lock.declaration.renews ? LONG_HOLD_TTLS : 0.8) };
  const inTurn = BUYERS.map((name, index) => client(name, { ...brief, rounds: 2, start: at(index * ttl(0.4)) }));
  const eager = { ...brief, rounds: 2, persistMs: ttl(10) };
  const next = client("B", { ...brief, start: after("A", "return") });
  // Here the lock is free at each call, so that none should have to wait.
  const uncontended: ScenarioPlan[] = [
    { clients: [client("A", brief), next], faults: [] },
    { clients: inTurn, faults: [] },
    { clients: [client("A", long), next], faults: [] },
    { clients: [{ name: "A", tasks: [long, { ...brief, key: OTHER_KEY, start: after("A", "read") }] }], faults: [] },
    { clients: [client("A", brief), next], faults: [workThrows({ client: "A", when: after("A", "read") })] },
  ];
  const contended: ScenarioPlan[] = [
    { clients: BUYERS.slice(0, 4).map((name) => ({ name, tasks: [eager, eager] })), faults: [] },
    {
      clients: [client("A", { ...eager, start: at(ttl(1)) })],
      faults: [serverDown({ when: at(0), forMs: ttl(0.5) })],
    },
  ];
  return { uncontended, contended };
}

function tellsLess({ stays }: Trial, asked: Terms): string | undefined {
  if (asked.signs && stays.some(({ enter }) => !enter.signs))
    return "The lock no longer tells its holder when it is lost. Keep passing a signal to work().";
  if (asked.token && stays.some(({ enter }) => enter.token === undefined))
    return "The lock no longer gives a fencing token. Keep passing one to work().";
  return undefined;
}

function stretchesLease(trial: Trial): string | undefined {
  const leases = holdsOf(trial).flatMap(({ grant }) => grant.marks.map(({ lease }) => lease?.ms ?? 0));
  const longest = Math.max(0, ...leases);
  if (longest <= trial.ttlMs * 1.05) return undefined;
  return `The lease is ${duration(longest)}, for a TTL of ${duration(trial.ttlMs)}. A longer lease only needs a longer fault: keep to ttlMs.`;
}

function leavesWorkUndone({ history, stays }: Trial): string | undefined {
  const stopped = stays.find(({ exit }) => exit?.how !== "done" && exit?.how !== "threw");
  if (stopped) return `${stopped.client} got the lock, and could not finish its work though nothing was wrong.`;
  for (const { name, tasks } of history.plan.clients) {
    const wanted = tasks.reduce((sum, { rounds = 1 }) => sum + rounds, 0);
    const got = stays.filter((stay) => stay.client === name).length;
    if (got < wanted) return `${name} got the lock ${got} times out of ${wanted}. It must be granted to all who ask.`;
  }
  return undefined;
}

function keepsWaiting({ stays, ttlMs }: Trial): string | undefined {
  const waitOf = ({ start, call }: Stay): number => start - call.began.time;
  const slow = stays.find((stay) => !stay.call.began.probe && waitOf(stay) > PROMPT * ttlMs);
  return (
    slow &&
    `${slow.client} waited ${duration(waitOf(slow))} for a lock that nobody was using. Release it when the work ends, and grant it at once when it is free.`
  );
}

/** The first way in which a lock fails to be of use, with the history that shows it. */
export async function neglectedDuty(
  tested: LockUnderTest,
  asked: Terms,
): Promise<{ message: string; history: History } | undefined> {
  const { runner, lock, profile } = tested;
  const { uncontended, contended } = dutiesOf(tested);
  for (const plan of [...uncontended, ...contended]) {
    const history = await runner.run(lock, { ...planBase(profile, DEFAULT_SEED), heed: true, ...plan });
    const trial = new Trial(history, lock.declaration);
    const message =
      history.problem?.message ??
      tellsLess(trial, asked) ??
      stretchesLease(trial) ??
      leavesWorkUndone(trial) ??
      (uncontended.includes(plan) ? keepsWaiting(trial) : undefined);
    if (message) return { message, history };
  }
  return undefined;
}
