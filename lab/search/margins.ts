import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import type { Fault } from "../model/faults.js";
import { type CheckName, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { range } from "../model/numbers.js";
import { clientName, type Plan } from "../model/plan.js";
import { planBase, ttlOf } from "../model/profile.js";
import type { Evidence, Margin, Result } from "../model/report.js";
import type { ScenarioPlan } from "../model/scenario.js";
import { unsupportedOnService } from "../model/service.js";
import type { Trigger } from "../model/trigger.js";
import * as verbs from "../model/verbs.js";
import { duration } from "../model/words.js";
import type { Lab } from "../runner/lab.js";
import { unsupportedByClient } from "../runner/loaded-lock.js";
import { whyCannotRun } from "../runner/runner.js";
import type { Budget } from "./budget.js";
import { resultOf } from "./result.js";
import { adviseTtl } from "./ttl/advise.js";
import type { Conditions } from "./ttl/plans.js";
import { worstMoments } from "./worst-moments.js";

const { after, afterCommand, at, beforeCommand, client } = verbs;

/** In TTLs. A bigger fault does not always break what a smaller one does, so these are tried in turn. */
const SIZES = [0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3];

/** For one kind of fault, the ways to land one of a given size on A. */
type FaultsOfSize = (ms: number) => Pick<ScenarioPlan, "faults" | "replicas">[];

/** `worst` are the moments of the work at which a fault does the most harm. */
function faultsOn({ profile }: LockUnderTest, holdMs: number, worst: Trigger[]): Record<string, FaultsOfSize> {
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

/** What its plans have beside the fault that is measured. */
function needsOf(faultsOf: FaultsOfSize): string[] {
  const faults = faultsOf(1).flatMap(({ faults }) => faults);
  return [
    ...(faults.some(({ kind }) => kind === "failover") ? ["a failover"] : []),
    ...(faults.some((fault) => fault.kind === "partition" && fault.nodes) ? ["a bare majority"] : []),
  ];
}

const NO_FAULT: FaultsOfSize = () => [{ faults: [] }];

/** How long the work takes, and the faults that a TTL is wanted for. */
export type MarginsQuestion = { [Name in keyof Conditions]?: number | undefined };

/** The smallest fault of each kind that lets two in, and that loses an update. With expected faults, a TTL for them too. */
export async function measureMargins(
  lab: Lab,
  tested: LockUnderTest,
  question: MarginsQuestion,
  budget: Budget,
): Promise<Result> {
  const { runner, lock, profile } = tested;
  const ttl = ttlOf(profile);
  const { holdMs = ttl(0.1), pauseMs, delayMs } = question;
  const findings = new Map<string, Evidence>();
  let doubt = profile.hopeless;
  let trials = 0;
  const deadline = performance.now() + (budget.timeMs ?? Infinity);

  const whyStop = (): string | undefined =>
    doubt ?? (performance.now() > deadline ? "The time ran out before every margin was measured." : undefined);

  const run = async (plan: Plan): Promise<History> => {
    const history = await runner.trace(lock, plan);
    doubt ??= history.problem?.message;
    return history;
  };

  /** The rivals come at each of the worst moments, so that the result depends little on how the lock spaces its retries. */
  const plansFor = (faultsOf: FaultsOfSize, ms: number): Plan[] => {
    const justBefore = (endMs: number): number => Math.max(1, endMs - ttl(0.002));
    const afterAsking = [ttl(0.02), justBefore(ms + holdMs), justBefore(holdMs)].map((plusMs) =>
      afterCommand("A", { plusMs, orAtMs: plusMs }),
    );
    const afterStrike = ({ kind }: Fault): Trigger[] =>
      [1, justBefore(ms)].map((plusMs) => verbs.afterFault(kind, { plusMs }));
    return faultsOf(ms).flatMap((faults) =>
      [...afterAsking, ...faults.faults.slice(-1).flatMap(afterStrike)].flatMap((start) =>
        range(budget.trials ?? 1).map((round): Plan => {
          const rival = { start, holdMs: ttl(0.5), persistMs: ttl(5), late: faults.replicas };
          const rivals = range(profile.permits).map((index) => client(clientName(index + 1), rival));
          return {
            ...planBase(profile, budget.seed + round),
            clients: [client("A", { holdMs }), ...rivals],
            ...faults,
          };
        }),
      ),
    );
  };

  const breaking = async (faultsOf: FaultsOfSize, ms: number, check: CheckName): Promise<Plan | undefined> => {
    const plans = plansFor(faultsOf, ms);
    doubt ??= plans.map((plan) => whyCannotRun(tested, plan)).find(Boolean);
    doubt = whyStop();
    if (doubt) return undefined;
    const summaries = await runner.summarise(lock, plans);
    trials += summaries.length;
    doubt ??= summaries.find(({ problem }) => problem)?.problem?.message;
    return plans.find((_, index) => summaries[index]?.kinds.some((kind) => kind.check === check));
  };

  const smallest = async (faultsOf: FaultsOfSize, check: CheckName): Promise<number | null> => {
    let [safe, broken] = [0, 0];
    let plan = await breaking(NO_FAULT, 0, check);
    for (const size of plan ? [] : SIZES) {
      [safe, broken] = [broken, ttl(size)];
      plan = await breaking(faultsOf, broken, check);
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
      if (await breaking(faultsOf, middle, check)) broken = middle;
      else safe = middle;
    }
    return broken;
  };

  const alone = { ...planBase(profile, budget.seed), clients: [client("A", { holdMs })], faults: [] };
  const worst = doubt ? [] : worstMoments(await run(alone), holdMs);
  const kinds = Object.entries(faultsOn(tested, holdMs, worst)).filter(([, faultsOf]) =>
    faultsOf(1).every((faults) => !unsupportedOnService(profile.service, faults) && !unsupportedByClient(lock, faults)),
  );
  const margins: Margin[] = [];
  for (const [fault, faultsOf] of kinds) {
    const overlapMs = await smallest(faultsOf, "overlap");
    const lostUpdateMs = overlapMs === null ? null : await smallest(faultsOf, "lost-update");
    const needs = overlapMs === 0 && !lostUpdateMs ? [] : needsOf(faultsOf);
    if (!doubt) margins.push({ fault, overlapMs, lostUpdateMs, triedUpToMs: ttl(SIZES.at(-1) ?? 0), needs });
    budget.events?.emit("progress", "measuring", margins.length / kinds.length);
  }
  const conditions = { holdMs, pauseMs: pauseMs ?? 0, delayMs: delayMs ?? 0 };
  const advised =
    (pauseMs ?? delayMs) === undefined ? undefined : await adviseTtl(lab, tested, conditions, budget, whyStop);
  for (const finding of advised?.findings ?? []) findings.set(kindKey(finding), finding);
  const result = resultOf(tested, {
    scenario: null,
    trials: trials + (advised?.trials ?? 0),
    findings: [...findings.values()],
    doubt: doubt ?? advised?.doubt,
  });
  if (advised && question.holdMs === undefined)
    result.notes.push(`The work is taken to last ${duration(holdMs)}. Give --hold if yours takes longer.`);
  return { ...result, margins, holdMs, ...(advised && { advice: advised.advice }) };
}
