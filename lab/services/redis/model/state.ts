import type { LastingError } from "../../../model/fault-kinds.js";
import { BlockedClients } from "./blocking.js";
import type { RedisClient } from "./client.js";
import type { ServerHost } from "./contract.js";
import { Database, type DatabaseOwner, type KeyRef, KeyRefs } from "./database.js";
import { firstExpiry } from "./entry.js";
import type { Lua } from "./lua/lua.js";
import { Rand48 } from "./lua/random.js";
import type { Script } from "./lua/script.js";
import { type KeyEvent, Notifications } from "./notifications.js";
import { Replication } from "./replication.js";
import { Subscribers } from "./subscribers.js";

/** How often a real server looks for keys that are due. */
const EXPIRY_CYCLE_MS = 100;

/** What the clients of one server share. */
export class ServerState implements DatabaseOwner {
  now = 0;
  lastClientId = 0;
  lastingError: LastingError | undefined;
  readonly databases = new Map<number, Database>();
  readonly scripts = new Map<string, Script>();
  readonly random = new Rand48();
  readonly watchers = new Set<RedisClient>();
  readonly subscribers = new Subscribers();
  readonly notifications = new Notifications();
  readonly changes = new KeyRefs();
  readonly blocked: BlockedClients;
  readonly replication: Replication;
  /** False while a fault writes, so that the next command is not blamed for it. */
  recordsChanges = true;
  private cancelReaping: (() => void) | undefined;

  constructor(
    readonly host: ServerHost,
    readonly lua: Lua,
  ) {
    this.blocked = new BlockedClients(host);
    this.replication = new Replication(host);
  }

  get mode(): "cluster" | "standalone" {
    return this.host.cluster === undefined ? "standalone" : "cluster";
  }

  get isReplica(): boolean {
    return this.lastingError === "READONLY";
  }

  database(index: number): Database {
    let database = this.databases.get(index);
    if (database === undefined) {
      database = new Database(index, this);
      this.databases.set(index, database);
    }
    return database;
  }

  /** Every stored key, due or not. */
  storedKeys(): KeyRef[] {
    return [...this.databases.values()].flatMap((database) =>
      Array.from(database.entries.keys(), (key) => ({ database, key })),
    );
  }

  reapAll(): void {
    for (const database of this.databases.values()) database.liveKeys();
  }

  written(database: Database, key: string): void {
    if (this.recordsChanges) this.changes.add(database, key);
    this.replication.written(database, key);
    this.breakWatches(database, key);
  }

  expired(database: Database, key: string, dueAt: number): void {
    this.replication.written(database, key, this.now - dueAt <= EXPIRY_CYCLE_MS);
    this.breakWatches(database, key);
  }

  notify(database: Database, key: string, event: KeyEvent): void {
    if (!this.notifications.on) return;
    for (const message of this.notifications.messagesFor(event, database.index, key)) {
      this.subscribers.publish(...message);
    }
  }

  /** Ends an atomic step, and says whether its command sent anything to the replica. */
  commit(): boolean {
    if (this.notifications.on) this.scheduleReaping();
    return this.replication.commit();
  }

  /** Gives the keys that it watched. */
  unwatch(client: RedisClient): KeyRef[] {
    client.watchBroken = false;
    this.watchers.delete(client);
    return client.watched.take();
  }

  discardTransaction(client: RedisClient): void {
    client.transaction = undefined;
    this.unwatch(client);
  }

  /** Ends a client's transaction, subscriptions and wait. */
  forget(client: RedisClient): void {
    this.discardTransaction(client);
    for (const topics of [client.channels, client.patterns, client.shardChannels]) topics.clear();
    this.subscribers.delete(client);
    this.blocked.forget(client);
  }

  breakWatches(database: Database, key: string): void {
    if (this.watchers.size === 0) return;
    for (const client of this.watchers) client.watchBroken ||= client.watched.has(database, key);
  }

  /** Only a listener can tell when a key is reaped. It looks again each cycle, since the clock may jump. */
  private scheduleReaping(): void {
    this.cancelReaping?.();
    this.cancelReaping = undefined;
    if (this.subscribers.size === 0 || this.isReplica) return;
    let first = Infinity;
    for (const { entries } of this.databases.values()) {
      for (const entry of entries.values()) first = Math.min(first, firstExpiry(entry));
    }
    if (first === Infinity) return;
    this.cancelReaping = this.host.after(Math.min(Math.max(first + 1 - this.now, 0), EXPIRY_CYCLE_MS), () => {
      // A server that was stopped has lost its listeners, and must send its replica nothing more.
      if (this.subscribers.size === 0) return;
      this.now = this.host.now();
      this.reapAll();
      this.commit();
      this.serveBlocked();
    });
  }

  /** Replies only once everything is served, since a peer may run its next command at once. */
  serveBlocked(): void {
    if (!this.blocked.any) return;
    const served = [];
    for (let next = this.blocked.serveNext(); next !== undefined; next = this.blocked.serveNext()) {
      // Redis does not count this write for the WAIT of the client that it unblocks.
      this.commit();
      served.push(next);
    }
    this.commit();
    for (const { client, reply } of served) client.peer.unblocked(reply);
  }
}
