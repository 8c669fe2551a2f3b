import type { Effect } from "../../../model/effects.js";
import type { Server } from "../../../model/lock.js";
import type { Reply } from "../../../services/redis/resp.js";
import type { Machine, Role } from "../machine.js";

/** One address that a client may dial. */
export interface Endpoint {
  address: Server;
  /** The node whose link a connection to it belongs to. */
  node: number;
  machine: Machine;
  /** A Sentinel, whose commands are no part of the history. */
  isVoter?: boolean;
  /** The reply, for a command that never reaches the Redis model. */
  answer?(args: string[]): Reply | undefined;
  /** Whether it hangs up on this client. */
  shuns?(client: string): boolean;
}

/** The servers of one simulated trial. */
export interface Topology {
  /** What the lock is given. */
  readonly entry: readonly Server[];
  readonly endpoints: readonly Endpoint[];
  /** Only a Cluster has more than one. With a key, the one that has it. */
  masters(node: number, key?: string): Machine[];
  promote(failover: Promotion, done: () => void): void;
}

export type NewMachine = (role: Role) => Machine;

export type Promotion = Extract<Effect, { type: "promote" }>;

/** Not Redis's own port, so that a lock that ignores `servers` is caught. */
export const addressAt = (index: number): Server => ({ host: "127.0.0.1", port: 16379 + index });
