import { DEFAULT_SEED } from "../../../lab/commands/options.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import type { Lab } from "../../../lab/runner/lab.js";
import { search } from "../../../lab/search/search.js";
import type { BreakAnswer, BreakRequest } from "../../protocol.js";
import { prepareOnSimulator } from "../on-simulator.js";
import { counterexampleOf } from "../run-of.js";

/** The start of the sweep, which has some of every kind of plan: few enough to wait for. */
const TRIALS = 256;

export async function breakLock(lab: Lab, request: BreakRequest): Promise<BreakAnswer> {
  const lock = await loadLock(lab, request.lock);
  const budget = { seed: request.seed ?? DEFAULT_SEED, trials: TRIALS };
  const { trials, findings, reason } = await search(await prepareOnSimulator(lab, lock, request), budget);
  return { trials, counterexamples: findings.map((finding) => counterexampleOf(lock, finding)), reason };
}
