import type { LastingError } from "../../../model/fault-kinds.js";
import { type KeyState, keyName } from "../../../model/keys.js";
import { errorReply } from "../resp.js";
import { removeFrom } from "./commands/operands.js";
import { CLUSTER_DOWN } from "./commands/slots.js";
import type { Peer, ReplicationBatch, ServerHost } from "./contract.js";
import type { KeyRef } from "./database.js";
import { copyEntry, toKeyState } from "./entry.js";
import type { Lua } from "./lua/lua.js";
import { ClientSession } from "./session.js";
import { ServerState } from "./state.js";

const NO_CHANGES: KeyState[] = [];
Object.freeze(NO_CHANGES);

const DEMOTED = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";

const nameOf = ({ database, key }: KeyRef) => keyName(database.index, key);
const stateOf = (ref: KeyRef, now: number) => toKeyState(nameOf(ref), ref.database.peek(ref.key, now));

/** An in-memory model of Redis 8.8, with no clock, randomness or I/O but what its host gives it. */
export class RedisModel {
  private readonly state: ServerState;

  constructor(host: ServerHost, lua: Lua) {
    this.state = new ServerState(host, lua);
  }

  get lastingError(): LastingError | undefined {
    return this.state.lastingError;
  }

  connect(peer: Peer): ClientSession {
    return new ClientSession(this.state, peer);
  }

  /**
   * The state now of each key that commands wrote since the last call. A key that merely expires is not listed,
   * nor one that `apply`, `evictVolatile` or `deleteKeys` touched.
   */
  takeChanges(): KeyState[] {
    const { changes, host } = this.state;
    if (changes.empty) return NO_CHANGES;
    const now = host.now();
    return changes.take().map((ref) => stateOf(ref, now));
  }

  /** Every live key. */
  snapshot(): KeyState[] {
    const now = this.state.host.now();
    return this.state
      .storedKeys()
      .map((ref) => stateOf(ref, now))
      .filter(({ type }) => type !== "none");
  }

  /** On a replica, or on a server that restarts with its data. */
  apply(batch: ReplicationBatch): void {
    const { state } = this;
    if (batch.full) for (const database of state.databases.values()) database.entries.clear();
    for (const { database, key, entry } of batch.keys) {
      const { entries } = state.database(database);
      if (entry === null) entries.delete(key);
      else entries.set(key, copyEntry(entry));
    }
    state.replication.libraries = batch.libraries.map((library) => ({ ...library }));
    state.replication.offset = batch.offset;
  }

  /** On a master: its replica has applied everything up to `offset`. */
  acknowledge(offset: number): void {
    const { state } = this;
    state.replication.acknowledged = Math.max(state.replication.acknowledged, offset);
    state.now = state.host.now();
    state.serveBlocked();
  }

  /** Every key and function, but no scripts: Redis neither saves nor replicates them. */
  fullSync(): ReplicationBatch {
    return this.state.replication.batchOf(this.state.storedKeys(), true);
  }

  /** Puts the server in the state that gives this error, or with none, back in its usual one. */
  refuseWith(error: LastingError | undefined): void {
    const { state } = this;
    this.onItsOwn(() => {
      state.lastingError = error;
    });
    if (error === "READONLY") {
      for (const client of state.blocked.takeWhere(() => true)) {
        client.quitting = true;
        client.peer.unblocked(errorReply(DEMOTED));
      }
    } else if (error === "CLUSTERDOWN" && state.host.cluster !== undefined) {
      for (const { peer } of state.blocked.takeWhere(({ onKeys }) => onKeys)) peer.unblocked(errorReply(CLUSTER_DOWN));
    }
  }

  /** A message that another node of its Cluster passed on, or a Sentinel's own. It goes no further. */
  deliver(channel: string, message: string): void {
    this.state.subscribers.publish(channel, message);
  }

  flushScripts(): void {
    this.state.scripts.clear();
  }

  /** Removes every key that has an expiry, as `maxmemory` with a volatile policy may. */
  evictVolatile(): void {
    this.onItsOwn(() => {
      for (const { database, key } of this.state.storedKeys()) {
        if (database.entries.get(key)?.expiresAt !== null) database.delete(key, "evicted");
      }
    });
  }

  /** Takes names as in `KeyState.key`. With `fields`, it deletes only those, of the keys that are hashes. */
  deleteKeys(names: readonly string[], fields?: readonly string[]): void {
    this.onItsOwn(() => {
      for (const { database, key } of this.state.storedKeys().filter((ref) => names.includes(nameOf(ref)))) {
        if (!fields) database.delete(key);
        else if (database.find(key)?.type === "hash") removeFrom(database, key, "hash", fields, "hdel");
      }
    });
  }

  /** Reaps the keys that are due, so that moving the clock back cannot revive them. */
  expireDue(): void {
    this.onItsOwn(() => this.state.reapAll());
  }

  /** An atomic step that is no client's. */
  private onItsOwn(step: () => void): void {
    const { state } = this;
    state.now = state.host.now();
    state.recordsChanges = false;
    step();
    state.recordsChanges = true;
    state.commit();
    state.serveBlocked();
  }
}
