import { deploymentOf, MASTER_NAME } from "../../model/deployment.js";
import type { Aftermath, Effect } from "../../model/effects.js";
import type { LockContext, Server } from "../../model/lock.js";
import type { Plan } from "../../model/plan.js";
import type { CallOrder } from "../../workload/steps.js";

/** What an engine supplies for one trial. It decides nothing: the director does. */
export interface World {
  /** The lab's clock, in ms. */
  now(): number;
  /** Returns a function that cancels the timer. */
  after(ms: number, run: () => void): () => void;
  /** Starts a client. `done` comes when its handshakes are over, or with the reason why `connect` failed. */
  connect(client: string, done: (failure?: string) => void): void;
  call(order: CallOrder): void;
  /**
   * Applies effects in order, after those of earlier calls. Until they are all in place no command runs, no reply
   * leaves, and no client gets past a step or begins a call.
   */
  apply(effects: readonly Effect[], done: (aftermath: Aftermath[]) => void): void;
}

/** What a lock's `connect` is given. */
export function contextFor(plan: Plan, servers: readonly Server[]): LockContext {
  // Copies, since the lock may change what it is given.
  const copies = servers.map((server) => ({ ...server })) as LockContext["servers"];
  return {
    deployment: deploymentOf(plan),
    masterName: MASTER_NAME,
    servers: copies,
    ttlMs: plan.ttlMs,
    waitMs: plan.waitMs,
  };
}
