import type { LastingError } from "./fault-kinds.js";
import type { KeyState } from "./keys.js";

export type Direction = "requests" | "replies";

/** The few things that faults are made of. Each engine gives every one its effect. */
export type Effect =
  | { type: "pause" | "resume"; client: string }
  /** If `silently`, the servers never hear that its connections have ended. */
  | { type: "kill"; client: string; silently?: boolean | undefined }
  /** In place once the client has heard of it. A paused one hears when it wakes. */
  | { type: "cancel"; client: string; call: number }
  | { type: "client-clock"; client: string; byMs: number }
  /** `Infinity` holds every message. 0 ends the latency, and what was held lands at once, in order. */
  | { type: "latency"; client: string; node: number; direction: Direction; ms: number }
  /** Closes the link's connections: a command that has not run is lost, and so is a reply that has not left. */
  | { type: "reset"; client: string; node: number; abrupt?: boolean | undefined }
  /** While on, a new connection is accepted, and gets a TCP reset when it first speaks. */
  | { type: "refuse"; client: string; node: number; on: boolean }
  /** The link's next command that a busy server would refuse, outside a transaction, is not run, and gets `INJECTED_ERROR`. */
  | { type: "fail-next"; client: string; node: number }
  /** Like `latency`, on the link from a master to its replica. */
  | { type: "replication-latency"; node: number; ms: number }
  | { type: "stall" | "unstall" | "flush-scripts" | "evict"; node: number }
  /**
   * Under Sentinel or Cluster, only the loss of the master is "in place" at once: the trial goes on during the election,
   * and `done` comes when the replica has been promoted, before it runs any client's command. With `reachedBy`, the old
   * master lives on for that client alone, which can reach nothing else; its commands there are reported with no changes.
   * A Cluster loses the master that has `key`. On a service with consensus it kills the leader, and is done.
   */
  | { type: "promote"; node: number; reachedBy?: string | undefined; key?: string | undefined }
  /** Cuts the member that the client `memberOf` talks to off from the other members, until `rejoin`. */
  | { type: "isolate"; node: number; memberOf: string }
  | { type: "rejoin"; node: number }
  /** Closes the server's connections, and refuses new ones until `start`. If `silently`, they become `Orphan`s, and new ones wait. */
  | { type: "stop"; node: number; keepData: boolean; silently?: boolean | undefined }
  /** Puts the server in the state that gives the error, where it must be able to stay for `forMs`, or takes it out. */
  | { type: "lasting-error"; node: number; error: LastingError; forMs: number; on: boolean }
  | { type: "start"; node: number }
  /** In a Cluster, only on the master that has `key`: the others could hold no election after a step back. */
  | { type: "server-clock"; node: number; byMs: number; key?: string | undefined }
  /** With `fields`, only those of a hash in Redis. */
  | { type: "delete"; node: number; keys: string[]; fields?: string[] | undefined; withSessions?: true };

/** The keys of a server after an effect that may have changed them: `evict`, `promote`, `delete`, `stop` with no data. */
export interface Aftermath {
  node: number;
  keys: KeyState[];
}
