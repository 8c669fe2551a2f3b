import { type LockSource, loadReferenceScenarios, readReferenceLocks } from "../loading/catalogue.js";
import type { Expectation } from "../model/finding.js";
import type { Result } from "../model/report.js";
import type { ServiceName } from "../model/service.js";
import { inLab, type Lab } from "../runner/lab.js";
import { run } from "./commands.js";
import type { Job } from "./job.js";
import type { Options } from "./options.js";

const hasBug = (expected: Expectation | undefined): boolean => Object.values(expected ?? {}).includes("bug");

/** The reference locks of which no scenario expects a bug. */
export async function carefulLocks(lab: Lab, services: readonly ServiceName[]): Promise<string[]> {
  const [locks, scenarios] = await Promise.all([readReferenceLocks(lab), loadReferenceScenarios()]);
  return locks
    .map(({ declaration }) => declaration)
    .filter(({ service }) => services.includes(service))
    .filter(
      ({ name, expected }) =>
        ![...Object.values(expected), ...scenarios.map((one) => one.expected?.[name])].some(hasBug),
    )
    .map(({ name }) => name);
}

export interface Comparison {
  /** Run side by side. */
  scenarios: string[];
  /** Run one trial at a time, so that no lock's figures bear another's load. */
  timed: string[];
  services: readonly ServiceName[];
  /** More locks, beside the careful reference locks of `services`. */
  locks: LockSource[];
}

export async function compare(
  { scenarios, timed, services, locks }: Comparison,
  options: Options,
  job: Job,
): Promise<Result[]> {
  const all = [...(await inLab(1, (lab) => carefulLocks(lab, services))), ...locks];
  const safety = await inLab(options.workers, (lab) => run(lab, scenarios, all, options, job));
  const cost = await inLab(1, (lab) => run(lab, timed, all, options, job));
  return [...safety.results, ...cost.results];
}
