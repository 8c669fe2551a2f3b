import type { LockUnderTest } from "../../learn/lock-under-test.js";
import { profileLock } from "../../learn/profile.js";
import { isOfKind } from "../../model/finding.js";
import { LONGEST_GIVEN_TTL_MS } from "../../model/limits.js";
import { sum } from "../../model/numbers.js";
import type { Evidence } from "../../model/report.js";
import { SHORTEST_SESSION_MS } from "../../model/service.js";
import type { TtlAdvice } from "../../model/ttl-advice.js";
import type { Lab } from "../../runner/lab.js";
import type { Budget } from "../budget.js";
import { located } from "../located.js";
import { type Attempt, attempt, attemptPlans } from "./attempt.js";
import { type Conditions, mishapPlans } from "./plans.js";

/** Room for what the plans do not have, such as a slower server. */
const HEADROOM = 1.2;
/** The shortest TTL that holds is narrowed down to this ratio. */
const PRECISION = 1.1;
/** How many times the work and the faults together a TTL may be. A real trial takes several TTLs of real time. */
const MOST_TIMES = { sim: 32, real: 8 };
const SHORTEST_MS = { sim: 100, real: SHORTEST_SESSION_MS };
/** A trial's cost grows with its number of renewals. */
const MOST_TTLS_OF_WORK = 200;

export interface Advised {
  advice: TtlAdvice;
  trials: number;
  /** Why no TTL helps, or the bugs that the recommended one only hides. */
  findings: Evidence[];
  doubt?: string | undefined;
}

const holds = ({ failure, doubt }: Attempt): boolean => failure === undefined && doubt === undefined;
const fails = ({ failure }: Attempt): boolean => failure !== undefined;
const ttlIn = ({ tested }: Attempt): number => tested.profile.ttlMs;

/** Up to two digits, which is what a person would type, and what a report shows without rounding. */
function rounded(ms: number): number {
  const step = 10 ** (Math.floor(Math.log10(ms)) - 1);
  return Math.min(LONGEST_GIVEN_TTL_MS, Math.ceil(ms / step) * step);
}

/** Doubles the TTL until it holds, narrows it down, and adds headroom. Gives the attempt that decides. */
async function searchTtl(
  tryAt: (ttlMs: number) => Promise<Attempt>,
  [fromMs, toMs]: [number, number],
  isTooShort: (tried: Attempt) => boolean,
): Promise<Attempt> {
  const firstHolding = async (ms: number): Promise<Attempt> => {
    const tried = await tryAt(rounded(ms));
    return !isTooShort(tried) || ttlIn(tried) >= toMs ? tried : firstHolding(2 * ttlIn(tried));
  };
  const first = await firstHolding(fromMs);
  if (!holds(first) || isTooShort(first)) return first;
  let high = ttlIn(first);
  let low = Math.max(rounded(fromMs), high / 2);
  while (high > PRECISION * low) {
    const middle = rounded(Math.sqrt(low * high));
    if (middle >= high) break;
    const tried = await tryAt(middle);
    if (holds(tried) && !isTooShort(tried)) high = middle;
    else low = middle;
  }
  return firstHolding(HEADROOM * high);
}

function rangeOf({ runner, profile }: LockUnderTest, { holdMs, pauseMs, delayMs }: Conditions): [number, number] {
  const kind = runner.engine === "sim" ? "sim" : "real";
  const { learned, ttlMs } = profile;
  // A lock may take a longer or a shorter lease than its TTL.
  const ttlsInLease = (learned?.leaseMs || ttlMs) / ttlMs;
  const leastMs = (pauseMs + delayMs + (learned?.renews ? 0 : holdMs)) / ttlsInLease;
  const fromMs = Math.max(leastMs, holdMs / MOST_TTLS_OF_WORK, SHORTEST_MS[kind]);
  const toMs = Math.max(MOST_TIMES[kind] * Math.max(fromMs, holdMs + pauseMs + delayMs), ttlMs);
  return [fromMs, Math.min(toMs, LONGEST_GIVEN_TTL_MS)];
}

function waitAfterDeath({ tested, findings }: Attempt): NonNullable<TtlAdvice["held"]>["waitAfterDeath"] {
  const { learned } = tested.profile;
  if (findings.some(({ check }) => check === "stuck")) return "endless";
  return learned?.leaseMs ?? (learned?.endedBy === "connection" ? "connection" : "endless");
}

const firstOfEachKind = (findings: Evidence[]): Evidence[] =>
  findings.filter((finding) => findings.find(isOfKind(finding)) === finding);

/** Finds a TTL at which the lock keeps others out and its work ends, by running it at each TTL that it considers. */
export async function adviseTtl(
  lab: Lab,
  tested: LockUnderTest,
  conditions: Conditions,
  budget: Budget,
  whyStop: () => string | undefined,
): Promise<Advised> {
  const { runner, lock, profile } = tested;
  const attempts: Attempt[] = [];
  const tryOn = async (subject: LockUnderTest): Promise<Attempt> => {
    budget.signal?.throwIfAborted();
    const doubt = whyStop();
    const tried = doubt
      ? { tested: subject, trials: 0, refused: 0, findings: [], doubt }
      : await attempt(subject, conditions, budget);
    attempts.push(tried);
    budget.events?.emit("progress", "trying TTLs", attempts.length / (attempts.length + 2));
    return tried;
  };
  const tryAt = async (ttlMs: number): Promise<Attempt> => {
    const { deployment, guard, workload } = profile;
    const at = await profileLock(lab, runner, lock, { ttlMs, deployment, guard, workload }, true);
    return tryOn({ runner, lock: { ...lock, learned: at.learned && [at.learned] }, profile: at });
  };

  const hasNoLease = profile.learned?.leaseMs === null;
  const asItIs = profile.isTtlFixed || hasNoLease || whyStop() ? await tryOn(tested) : undefined;
  const isSettled = asItIs && (profile.isTtlFixed || asItIs.failure === undefined);
  const range = rangeOf(tested, conditions);
  let last = isSettled ? asItIs : await searchTtl(tryAt, range, (tried) => fails(tried) || tried.refused > 0);
  // A lock with a time limit of its own turns a delayed client away at any TTL.
  if (!isSettled && holds(last) && last.refused > 0) last = await searchTtl(tryAt, range, fails);

  const mishaps = holds(last)
    ? await attemptPlans(last.tested, mishapPlans(last.tested.profile, conditions.holdMs, budget.seed))
    : undefined;
  const [failed] = attempts
    .filter((tried) => tried.failure !== undefined && ttlIn(tried) <= ttlIn(last))
    .sort((first, second) => ttlIn(second) - ttlIn(first));
  const lacking = last.failure === undefined ? "inconclusive" : "none";
  const outcome = mishaps ? (isSettled ? "irrelevant" : "recommended") : lacking;
  return {
    advice: {
      pauseMs: conditions.pauseMs,
      delayMs: conditions.delayMs,
      outcome,
      ttlMs: outcome === "recommended" ? ttlIn(last) : null,
      ...(profile.isTtlFixed && { fixedLeaseMs: profile.ttlMs }),
      ...(failed?.failure && { failed: { ttlMs: ttlIn(failed), reason: failed.failure } }),
      ...(mishaps && { held: { trials: last.trials, refused: last.refused, waitAfterDeath: waitAfterDeath(mishaps) } }),
    },
    trials: sum(attempts.map(({ trials }) => trials)) + (mishaps?.trials ?? 0),
    findings: await located(
      last.tested,
      firstOfEachKind(mishaps?.findings.filter(({ blame }) => blame === "bug") ?? last.findings),
    ),
    doubt: outcome === "inconclusive" ? last.doubt : undefined,
  };
}
