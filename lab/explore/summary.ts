import { judge } from "../checks/judge.js";
import type { Promises } from "../checks/trial.js";
import type { FindingKind } from "../model/finding.js";
import type { History, Problem } from "../model/history.js";

/** All that a search needs of a trial. It crosses from a worker far faster than the history would. */
export interface TrialSummary {
  kinds: FindingKind[];
  /** The faults that fired, by their index in the plan. */
  fired: number[];
  problem?: Problem | undefined;
  /** Of a real trial with a finding, since it may not repeat. */
  history?: History | undefined;
}

export function summarise(history: History, lock: Promises): TrialSummary {
  const { kinds, trial } = judge(history, lock);
  const isKept = history.engine !== "sim" && kinds.length > 0;
  return { kinds, fired: trial.faults.map(({ index }) => index), problem: history.problem, ...(isKept && { history }) };
}
