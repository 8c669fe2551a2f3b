import { judge } from "../judge/judge.js";
import type { History } from "../model/history.js";
import type { Declaration } from "../model/lock.js";
import { isUnacceptedBug } from "../model/verdict.js";
import type { Guarantees } from "../trial/trial.js";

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
