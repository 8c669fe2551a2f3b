import type { Reply } from "../resp.js";
import type { RedisEntry } from "./entry.js";
import type { FunctionLibrary } from "./lua/function-library.js";

/** Everything that the model knows of the world outside it. */
export interface ServerHost {
  /** The server's wall clock, in whole epoch milliseconds. It may jump either way. */
  now(): number;
  /** A monotonic timer for blocking timeouts. Returns a function that cancels it. */
  after(ms: number, run: () => void): () => void;
  /** Names a command or option that real Redis has and the model lacks. The client also gets an error reply. */
  lacks(what: string): void;
  /** Set while the server has its one replica. Called after each command, script or EXEC that wrote or published. */
  replicate?: ((batch: ReplicationBatch) => void) | undefined;
  /** Set on a master of a Cluster. */
  cluster?: ClusterView | undefined;
}

/** The rest of a Cluster, as one of its masters sees it. */
export interface ClusterView {
  /** `host:port` of the master that has the slot, or nothing if this one has it. */
  ownerOf(slot: number): string | undefined;
  /** Passes a PUBLISH on to the other nodes. */
  broadcast(channel: string, message: string): void;
}

/** The client's end of a session. */
export interface Peer {
  /** A pub/sub message, or the confirmation of a subscribe or an unsubscribe. */
  push(reply: Reply): void;
  /** The reply of a command that had blocked. Never called from inside that session's own `execute`. */
  unblocked(reply: Reply): void;
}

/** The reply comes later, through `Peer.unblocked`. Send nothing more on the session until then. */
export const BLOCKED: unique symbol = Symbol("blocked");
/** The command answered through `Peer.push`. */
export const NO_REPLY: unique symbol = Symbol("no reply");

export type CommandResult = Reply | typeof BLOCKED | typeof NO_REPLY;

/** Copies of the keys that one atomic step wrote. Expiry times are absolute, as Redis replicates them. */
export interface ReplicationBatch {
  readonly offset: number;
  /** A full batch replaces everything that the receiver holds. */
  readonly full: boolean;
  readonly keys: readonly { readonly database: number; readonly key: string; readonly entry: RedisEntry | null }[];
  /** All of the sender's, changed or not. */
  readonly libraries: readonly FunctionLibrary[];
}
