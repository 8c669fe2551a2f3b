import type { History, Problem } from "../model/history.js";
import { type Learned, NOTHING_LEARNED } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import type { ServiceName } from "../model/service.js";
import { type Guarantees, Trial } from "../trial/trial.js";

/** A TTL past the usual timeouts of clients, and the idle times of pools. */
export const LONG_TTL_MS = 30_000;

const TRIES = 3;

/** What one experiment sets of its plan. */
export type ExperimentPlan = Pick<Plan, "clients"> & Partial<Pick<Plan, "ttlMs" | "waitMs" | "faults" | "experiment">>;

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

/** The items that pass a test. All are tried at once. */
export async function filterAsync<Item>(
  items: readonly Item[],
  test: (item: Item) => Promise<boolean>,
): Promise<Item[]> {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}
