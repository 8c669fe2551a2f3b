import type { CallOptions, LockDefinition } from "./model/lock.js";
import type { Scenario } from "./model/scenario.js";

export type { Fault } from "./model/faults.js";
export type {
  Acceptance,
  CallOptions,
  Lease,
  LockClient,
  LockContext,
  LockDefinition,
  Sequencer,
  Server,
  Work,
} from "./model/lock.js";
export type { Plan } from "./model/plan.js";
export type { Scenario, ScenarioContext } from "./model/scenario.js";
export * from "./model/verbs.js";

/** Gives a lock's definition its types, and returns it as it is. */
export function defineLock(
  definition: LockDefinition<[CallOptions]> & { cancels: true },
): LockDefinition<[CallOptions]>;
export function defineLock(definition: LockDefinition): LockDefinition;
export function defineLock(definition: LockDefinition<[CallOptions]>): LockDefinition<[CallOptions]> {
  return definition;
}

/** Gives a scenario its types, and returns it as it is. */
export const defineScenario = (scenario: Scenario): Scenario => scenario;
