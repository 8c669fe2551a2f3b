import { type Deployment, deploymentOf } from "../../model/deployment.js";
import type { Effect } from "../../model/effects.js";
import type { Fault } from "../../model/faults.js";
import type { KeyState } from "../../model/keys.js";
import type { Plan } from "../../model/plan.js";
import type { ServerEndpoint } from "./endpoint.js";

export type ServerEffect = Exclude<Effect, { client: string }>;

export interface NodeOptions {
  /** How many nodes the lock wants. A deployment other than `standalone` is one. */
  count: number;
  deployment: Deployment;
  replicated: boolean;
  jumpsClock: boolean;
  /** Whether the plan stops a server and brings it back with its data. */
  durable: boolean;
  /** Whether it brings one back without. */
  empties: boolean;
  /** Whether the plan cuts a member off from the others. */
  isolates: boolean;
}

export function nodeOptionsOf(plan: Plan, count: number): NodeOptions {
  const has = (kind: Fault["kind"]): boolean => plan.faults.some((fault) => fault.kind === kind);
  return {
    count,
    deployment: deploymentOf(plan),
    replicated: plan.replicas === true,
    jumpsClock: has("server-clock-jump"),
    durable: has("server-down"),
    empties: has("restart-empty"),
    isolates: has("member-partition"),
  };
}

/** A failover that goes on after the master has been lost. */
interface Election {
  /** Resolves when the replica has been promoted, and every voter says so. */
  win(): Promise<void>;
  /** Lets the new master run clients' commands, and gives the keys that it begins with. */
  install(): Promise<KeyState[]>;
}

export interface EffectResult {
  /** All the keys, if the effect may have changed them. */
  keys?: KeyState[];
  election?: Election;
}

/** One of a plan's nodes, as its clients see it. */
export interface ServiceNode {
  /** Every server that one more client may dial. */
  endpointsForClient(): readonly ServerEndpoint[];
  /** Those that a lock is told of. It learns of the rest from them. */
  readonly entry: readonly ServerEndpoint[];
  apply(effect: ServerEffect): Promise<EffectResult>;
}
