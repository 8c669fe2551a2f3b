import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import type { Fault } from "../model/faults.js";
import { type CheckName, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { clientName, type Plan } from "../model/plan.js";
import { planBase, ttlOf } from "../model/profile.js";
import type { Margin, Result } from "../model/report.js";
import type { ScenarioPlan } from "../model/scenario.js";
import { unsupportedOnService } from "../model/service.js";
import type { Trigger } from "../model/trigger.js";
import * as verbs from "../model/verbs.js";
import { unsupportedByClient } from "../runner/loaded-lock.js";
import type { Budget } from "./budget.js";
import { type Evidence, resultOf } from "./result.js";

const { after, afterCommand, at, beforeCommand, client } = verbs;

/** In TTLs. A bigger fault does not always break what a smaller one does, so these are tried in turn. */
const LADDER = [0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3];

/** For one kind of fault, the ways to land one of a given size on A. */
type Attack = (ms: number) => Pick<ScenarioPlan, "faults" | "replicas">[];

/** `worst` are the moments of the work at which a fault does the most harm. */
function attacksOn({ profile }: LockUnderTest, holdMs: number, worst: Trigger[]): Record<string, Attack> {
  const ttl = ttlOf(profile);
  const each = (...faults: Fault[]): { faults: Fault[] }[] => faults.map((fault) => ({ faults: [fault] }));
  const lastOfAcquire = { nth: Math.max(1, profile.acquireCommands) };
  const renewal = profile.workCommands > 0 ? [beforeCommand("A", { since: "enter" })] : [];
  // With several servers, A holds a bare majority and one of those is hit.
  const cut =
    profile.minority.length > 0
      ? [verbs.partition({ client: "A", nodes: profile.minority, when: at(0), forMs: holdMs + ttl(2) })]
      : [];
  const nodes = verbs.grantedTo("A");
  const when = after("A", "read", { orAtMs: ttl(1) });
  return {
    pause: (forMs) =>
      each(
        ...[afterCommand("A", lastOfAcquire), when, ...worst, after("A", "worked")].map((when) =>
          verbs.pause({ client: "A", when, forMs }),
        ),
      ),
    delay: (ms) =>
      each(
        verbs.delay({ client: "A", direction: "replies", when: afterCommand("A", lastOfAcquire), ms }),
        ...renewal.map((when) => verbs.partition({ client: "A", when, forMs: ms })),
      ),
    "server-clock-jump": (byMs) =>
      [when, ...worst].map((when) => ({ faults: [...cut, verbs.serverClockJump({ nodes, when, byMs })] })),
    "client-clock-jump": (byMs) =>
      each(
        verbs.clientClockJump({ client: "A", when, byMs: -byMs }),
        verbs.clientClockJump({ client: "B", when, byMs }),
      ),
    "replication-lag": (ms) =>
      [when, ...worst].map((when) => ({
        replicas: true,
        faults: [
          ...cut,
          verbs.replicationLag({ when: at(0), ms, forMs: holdMs + ttl(4) }),
          verbs.failover({ nodes, when }),
        ],
      })),
  };
}

/** Just before a renewal, the least is left of the lease. Just before the end, no renewal will tell of a loss. */
function worstMoments({ events, roundTripMs }: History, holdMs: number): Trigger[] {
  const readAt = events.find(({ type }) => type === "read")?.time ?? 0;
  const next = events.find(({ type, time }) => time > readAt + roundTripMs && (type === "command" || type === "exit"));
  const offsets = next?.type === "command" ? [next.time - readAt - roundTripMs, holdMs - 2 * roundTripMs] : [];
  return offsets.map((ms) => after("A", "read", { plusMs: Math.max(0, Math.floor(ms)) }));
}

/** The smallest fault of each kind that lets two in, and that loses an update, when the work takes `holdMs`. */
export async function measureMargins(tested: LockUnderTest, holdMs: number, budget: Budget): Promise<Result> {
  const { runner, lock, profile } = tested;
  const ttl = ttlOf(profile);
  const findings = new Map<string, Evidence>();
  let doubt = profile.hopeless;
  let trials = 0;
  const deadline = performance.now() + (budget.timeMs ?? Infinity);

  const run = async (plan: Plan): Promise<History> => {
    const history = await runner.run(lock, plan);
    doubt ??= history.problem?.message;
    return history;
  };

  /** The rivals come at each of the worst moments, so that the result depends little on how the lock spaces its retries. */
  const plansFor = (attack: Attack, ms: number): Plan[] => {
    const justBefore = (endMs: number): number => Math.max(1, endMs - ttl(0.002));
    const afterAsking = [ttl(0.02), justBefore(ms + holdMs), justBefore(holdMs)].map((plusMs) =>
      afterCommand("A", { plusMs, orAtMs: plusMs }),
    );
    const afterStrike = ({ kind }: Fault): Trigger[] =>
      [1, justBefore(ms)].map((plusMs) => verbs.afterFault(kind, { plusMs }));
    return attack(ms).flatMap((faults) =>
      [...afterAsking, ...faults.faults.slice(-1).flatMap(afterStrike)].flatMap((start) =>
        Array.from({ length: budget.trials ?? 1 }, (_, round): Plan => {
          const rival = { start, holdMs: ttl(0.5), persistMs: ttl(5), late: faults.replicas };
          const rivals = Array.from({ length: profile.permits }, (_, index) => client(clientName(index + 1), rival));
          return {
            ...planBase(profile, budget.seed + round),
            clients: [client("A", { holdMs }), ...rivals],
            ...faults,
          };
        }),
      ),
    );
  };

  const breaking = async (attack: Attack, ms: number, check: CheckName): Promise<Plan | undefined> => {
    const plans = plansFor(attack, ms);
    doubt ??= plans.map(runner.cannotRun).find(Boolean);
    if (performance.now() > deadline) doubt ??= "The time ran out before every margin was measured.";
    if (doubt) return undefined;
    const summaries = await runner.survey(lock, plans);
    trials += summaries.length;
    doubt ??= summaries.find(({ problem }) => problem)?.problem?.message;
    return plans.find((_, index) => summaries[index]?.kinds.some((kind) => kind.check === check));
  };

  const smallest = async (attack: Attack, check: CheckName): Promise<number | null> => {
    let [safe, broken] = [0, 0];
    let plan: Plan | undefined;
    for (const size of LADDER) {
      [safe, broken] = [broken, ttl(size)];
      plan = await breaking(attack, broken, check);
      if (plan) break;
    }
    if (!plan) return null;
    // The plan that is saved is this one, clear of the edge, so that it replays on real servers too.
    const history = await run(plan);
    for (const finding of judge(history, lock.declaration).findings()) {
      if (finding.check === check && !findings.has(kindKey(finding)))
        findings.set(kindKey(finding), { ...finding, history });
    }
    while (broken - safe > Math.max(1, broken / 200)) {
      const middle = Math.round((safe + broken) / 2);
      if (await breaking(attack, middle, check)) broken = middle;
      else safe = middle;
    }
    return broken;
  };

  const alone = { ...planBase(profile, budget.seed), clients: [client("A", { holdMs })], faults: [] };
  const worst = doubt ? [] : worstMoments(await run(alone), holdMs);
  const attacks = Object.entries(attacksOn(tested, holdMs, worst)).filter(([, attack]) =>
    attack(1).every((faults) => !unsupportedOnService(profile.service, faults) && !unsupportedByClient(lock, faults)),
  );
  const margins: Margin[] = [];
  for (const [fault, attack] of attacks) {
    const overlapMs = await smallest(attack, "overlap");
    const lostUpdateMs = overlapMs === null ? null : await smallest(attack, "lost-update");
    if (!doubt) margins.push({ fault, overlapMs, lostUpdateMs, triedUpToMs: ttl(LADDER.at(-1) ?? 0) });
    budget.progress?.(margins.length / attacks.length);
  }
  return { ...resultOf(tested, { scenario: null, trials, findings: [...findings.values()], doubt }), margins, holdMs };
}
