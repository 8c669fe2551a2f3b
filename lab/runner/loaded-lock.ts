import { UsageError } from "../model/errors.js";
import type { Problem } from "../model/history.js";
import type { Learned } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import type { Subject } from "../model/report.js";
import type { ClientProgram, LockProgram } from "../sandbox/connect-lock.js";

/** A lock, ready to run. */
export interface LoadedLock extends Subject {
  program: ClientProgram;
  /** At each TTL at which it has been learned. Its histories get what fits their plan. */
  learned?: Learned[] | undefined;
}

/** The simulator runs only JavaScript, and models only Redis. */
export const isSimulable = (program: ClientProgram): program is LockProgram & { service: "redis" } =>
  "bundle" in program && program.service === "redis";

/** Why one of the plan's faults cannot be made on this lock's own process. */
export const unsupportedByClient = ({ program }: LoadedLock, { faults }: Pick<Plan, "faults">): string | undefined =>
  "command" in program && faults.some(({ kind }) => kind === "client-clock-jump") ? program.fixedClock : undefined;

export function refuseBrokenLock(name: string, problem: Problem | undefined): void {
  if (problem?.kind === "lock-file") throw new UsageError(`${name}: ${problem.message}`);
}
