import type { LimitFunction } from "p-limit";
import type { NamedEngine } from "../engines/real/real-engine.js";
import { judge } from "../judge/judge.js";
import type { History, RealEngineName } from "../model/history.js";
import { learnedAt } from "../model/learned.js";
import type { Declaration } from "../model/lock.js";
import type { Plan } from "../model/plan.js";
import { isUnacceptedBug } from "../model/verdict.js";
import { unsupportedFault } from "../system/programs.js";
import type { Guarantees } from "../trial/trial.js";
import { type LoadedLock, refuseBrokenLock } from "./loaded-lock.js";
import type { Runner } from "./runner.js";
import { summaryOf } from "./summary.js";

const TRIES = 3;

/** Runs a real trial again while the machine's stalls leave it unsettled. A bug that fails the run settles it. */
export async function untilSettled(
  run: () => Promise<History>,
  lock: Guarantees & Pick<Declaration, "accept">,
): Promise<History> {
  for (let tries = 1; ; tries++) {
    const history = await run();
    // An experiment, on a lock that is not yet learned, has its own rule for when to try again.
    if (tries === TRIES || history.problem || !history.learned) return history;
    const { kinds, unsettled } = judge(history, lock);
    if (kinds.some((kind) => isUnacceptedBug(kind, lock.accept)) || unsettled() === undefined) return history;
  }
}

export function realRunner(name: RealEngineName, engine: NamedEngine, limit: LimitFunction): Runner {
  const run = async (lock: LoadedLock, plan: Plan, isTraced = false): Promise<History> => {
    const once = (): Promise<History> => engine.run(lock.program, plan, learnedAt(lock.learned, plan.ttlMs), isTraced);
    return refuseBrokenLock(lock, await limit(untilSettled, once, lock.declaration));
  };
  return {
    engine: name,
    server: engine.server,
    batchSize: 1,
    parallelism: limit.concurrency,
    run,
    trace: (lock, plan) => run(lock, plan, true),
    summarise: (lock, plans) =>
      Promise.all(plans.map(async (plan) => summaryOf(await run(lock, plan), lock.declaration))),
    unsupported: (plan) => unsupportedFault(name, plan),
  };
}
