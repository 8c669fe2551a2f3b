import { unsupportedOnDeployment } from "../model/deployment.js";
import type { EngineName, History } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { unsupportedOnService } from "../model/service.js";
import { type LoadedLock, unsupportedByClient } from "./loaded-lock.js";
import type { TrialSummary } from "./summary.js";

/** Runs plans on one engine, several at once. A fault in the lock file rejects with a `UsageError`. */
export interface Runner {
  engine: EngineName;
  /** The name and version of the server that it runs, or models. */
  server: string;
  /** How many plans a call to `summarise` should bring, and how many such calls can run at once for now. */
  batchSize: number;
  readonly parallelism: number;
  run(lock: LoadedLock, plan: Plan): Promise<History>;
  /** As `run`, with a trace in the history if the lock is a file. */
  trace(lock: LoadedLock, plan: Plan): Promise<History>;
  /** Says that `summarise` will be called, with plans for the same servers as this one. */
  prepareSearch?(lock: LoadedLock, like: Plan): void;
  /** Runs the plans in order. It may stop short after a trial with a problem. */
  summarise(lock: LoadedLock, plans: Plan[]): Promise<TrialSummary[]>;
  /** Why this engine cannot make one of the plan's faults on this platform. */
  unsupported?(plan: Plan): string | undefined;
  /** What the user should know of how it ran this lock's search. */
  remarksOn?(lock: LoadedLock): { note: string | undefined; doubt: string | undefined } | undefined;
}

/** Why one of the plan's faults cannot be made: on the service, the deployment, the engine or the lock's process. */
export const whyCannotRun = ({ runner, lock }: { runner: Runner; lock: LoadedLock }, plan: Plan): string | undefined =>
  unsupportedOnService(lock.declaration.service, plan) ??
  unsupportedOnDeployment(plan) ??
  runner.unsupported?.(plan) ??
  unsupportedByClient(lock, plan);
