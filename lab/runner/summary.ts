import { calmErrorsIn, whyBroken } from "../judge/doubts.js";
import { judge } from "../judge/judge.js";
import type { FindingKind } from "../model/finding.js";
import type { History, Problem } from "../model/history.js";
import { worstStallMs } from "../trial/stalls.js";
import type { Guarantees } from "../trial/trial.js";

/** All that a search needs of a trial. It crosses from a worker far faster than the history would. */
export interface TrialSummary {
  kinds: FindingKind[];
  /** The faults that fired, by their index in the plan. */
  fired: number[];
  problem?: Problem | undefined;
  /** What calls threw with no fault, and a command that the server could make no sense of. */
  errors?: string[] | undefined;
  broken?: string | undefined;
  /** The most that stalls took out of half a TTL, and why they leave the trial unsettled. */
  stall?: { ms: number; doubt: string | undefined } | undefined;
  /** Of a real trial with a finding, since it may not repeat. */
  history?: History | undefined;
}

export function summaryOf(history: History, lock: Guarantees): TrialSummary {
  const { kinds, trial, unsettled } = judge(history, lock);
  const isKept = history.engine !== "sim" && kinds.length > 0;
  const [errors, stalledMs] = [calmErrorsIn(trial), worstStallMs(trial)];
  return {
    kinds,
    fired: trial.faults.map(({ index }) => index),
    problem: history.problem,
    broken: whyBroken(trial),
    ...(errors.length > 0 && { errors }),
    ...(stalledMs > 0 && { stall: { ms: stalledMs, doubt: unsettled() } }),
    ...(isKept && { history }),
  };
}
