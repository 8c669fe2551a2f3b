import { UsageError } from "../model/errors.js";
import type { Problem } from "../model/history.js";
import type { Learned } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import type { LockIdentity } from "../model/report.js";
import type { ClientProgram, LockProgram } from "../sandbox/connect-lock.js";

/** A lock, ready to run. */
export interface LoadedLock extends LockIdentity {
  program: ClientProgram;
  /** At each TTL at which it has been learned. Its histories get what fits their plan. */
  learned?: Learned[] | undefined;
}

/** The simulator runs only JavaScript, and models only Redis. */
export const isSimulable = (program: ClientProgram): program is LockProgram & { service: "redis" } =>
  "bundle" in program && program.service === "redis";

/** Why one of the plan's faults cannot be made on this lock's own process. */
export function unsupportedByClient(
  { program, declaration }: LoadedLock,
  { faults }: Pick<Plan, "faults">,
): string | undefined {
  if (!declaration.cancels && faults.some(({ kind }) => kind === "cancel"))
    return "It does not declare `cancels`, so the lab cannot cancel its calls.";
  return "command" in program && faults.some(({ kind }) => kind === "client-clock-jump")
    ? program.fixedClock
    : undefined;
}

/** Gives the trial back, unless it shows that the lock file is the user's to mend. */
export function refuseBrokenLock<Trial extends { problem?: Problem | undefined }>(
  lock: LoadedLock,
  trial: Trial,
): Trial {
  if (trial.problem?.kind === "lock-file") throw new UsageError(`${lock.declaration.name}: ${trial.problem.message}`);
  return trial;
}
