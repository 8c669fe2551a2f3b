import type { Fault } from "../model/faults.js";
import type { History, Problem } from "../model/history.js";
import { type Learned, NOTHING_LEARNED } from "../model/learned.js";
import { MAX_TTL_MS } from "../model/limits.js";
import { range } from "../model/numbers.js";
import { type ClientPlan, clientName, type Plan } from "../model/plan.js";
import type { ServiceName } from "../model/service.js";
import { after, beforeCommand, client, partition } from "../model/verbs.js";
import { stalledMs } from "../trial/stalls.js";
import { type Guarantees, type Stay, Trial } from "../trial/trial.js";

/** A TTL past the usual timeouts of clients, and the idle times of pools. */
export const LONG_TTL_MS = 30_000;
/** The fresh client of an experiment. */
export const RIVAL = "rival";

const TRIES = 3;

/** What one experiment sets of its plan. */
export type ExperimentPlan = Pick<Plan, "clients"> & Partial<Pick<Plan, "ttlMs" | "faults" | "experiment">>;

/** One lock on one engine, as the experiments need it. */
export interface LockOnEngine {
  lock: Guarantees & { service: ServiceName };
  ttlMs: number;
  /** Whether the lock is held to this TTL even if it takes a lease of its own. */
  keepsTtl?: boolean | undefined;
  /** Whether waiting costs nothing, so that an experiment may be repeated at will. */
  isSimulated: boolean;
  run(plan: ExperimentPlan): Promise<History>;
}

/** Why a lock could not be learned: the lab or the machine failed, or the simulator lacks something. */
export class NotLearned extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** A trial with every write as it is, or as far as the lock has been learned. */
export const trialOf = (history: History, { lock }: LockOnEngine, learned: Learned = NOTHING_LEARNED): Trial =>
  new Trial({ ...history, learned }, lock);

/** Runs an experiment, and again if `isSpoilt` says that the machine's stalls may have decided it. */
export async function runExperiment(
  target: LockOnEngine,
  plan: ExperimentPlan,
  isSpoilt?: (trial: Trial) => boolean,
): Promise<Trial> {
  for (let tries = 0; tries < TRIES; tries++) {
    const history = await target.run(plan);
    if (history.problem) throw new NotLearned(history.problem);
    const trial = trialOf(history, target);
    if (trial.stalls.length === 0 || !isSpoilt?.(trial)) return trial;
  }
  const message = `The machine stalled in ${TRIES} tries at an experiment, so the lab could not learn the lock.`;
  throw new NotLearned({ kind: "harness", message });
}

/** Clients that take the lock one after another, each when the one before has it. */
export const holders = (count: number, holdMs: number): ClientPlan[] =>
  range(count).map((index) =>
    client(clientName(index), { holdMs, ...(index > 0 && { start: after(clientName(index - 1), "enter") }) }),
  );

/** Holds back all that they send from their entry on, for a lock that lets go before its work has ended. */
export const cuttingOff = (clients: readonly ClientPlan[]): Fault[] =>
  clients.map(({ name }) =>
    partition({ client: name, when: beforeCommand(name, { since: "enter" }), forMs: 2 * MAX_TTL_MS }),
  );

export const stayOf = ({ stays }: Trial, name: string): Stay | undefined => stays.find(({ client }) => client === name);

const askedAt = ({ calls }: Trial): number => calls.find(({ client }) => client === RIVAL)?.began.time ?? 0;

/** From the rival's first call to its entry. */
export const rivalsWaitMs = (trial: Trial): number => (stayOf(trial, RIVAL)?.start ?? Infinity) - askedAt(trial);

/** How much the machine took out of the rival's wait. */
export const rivalsStallMs = (trial: Trial): number =>
  stalledMs(trial, { start: askedAt(trial), end: trial.history.endTime }, RIVAL);

/** The items that pass a test. All are tried at once. */
export async function filterAsync<Item>(
  items: readonly Item[],
  test: (item: Item) => Promise<boolean>,
): Promise<Item[]> {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}
