import type { History } from "../model/history.js";
import type { Learned } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import type { ClientProgram, LockProgram } from "../sandbox/connect-lock.js";

/** Runs plans against locks, and judges nothing. */
export interface Engine<Program extends ClientProgram = LockProgram> {
  /** A failure of the lock file, the lab or the machine is the history's `problem`, and never a rejection. */
  run(program: Program, plan: Plan, learned?: Learned): Promise<History>;
  close(): Promise<void>;
}
