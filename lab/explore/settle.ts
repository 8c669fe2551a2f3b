import { judge } from "../checks/judge.js";
import type { Promises } from "../checks/trial.js";
import type { History } from "../model/history.js";

const TRIES = 3;

/** Runs a real trial again while the machine's stalls leave it unsettled. A bug that no stall excuses settles it. */
export async function untilSettled(run: () => Promise<History>, lock: Promises): Promise<History> {
  for (let tries = 1; ; tries++) {
    const history = await run();
    // Only the trials of a learned lock are judged.
    if (tries === TRIES || history.problem || !history.learned) return history;
    const { kinds, unsettled } = judge(history, lock);
    if (kinds.some(({ blame }) => blame === "bug") || unsettled() === undefined) return history;
  }
}
