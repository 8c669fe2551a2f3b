import { firstExpiry, Hash, isExpired, liveAt, type RedisEntry, type Values, type ValueType } from "./entry.js";
import type { KeyEvent } from "./notifications.js";
import { WRONG_TYPE } from "./refusal.js";
import { Stream } from "./stream.js";

/** The server around a database. */
export interface DatabaseOwner {
  /** The wall clock, frozen for the length of a command, script or transaction. */
  readonly now: number;
  /** A replica hides what is due, and leaves the reaping to its master. */
  readonly isReplica: boolean;
  written(database: Database, key: string): void;
  expired(database: Database, key: string, dueAt: number): void;
  breakWatches(database: Database, key: string): void;
  notify(database: Database, key: string, event: KeyEvent): void;
}

type CollectionType = Exclude<ValueType, "string">;

const EMPTY: { [T in CollectionType]: () => Values[T] } = {
  hash: () => new Hash(),
  set: () => new Set(),
  zset: () => new Map(),
  list: () => [],
  stream: () => new Stream(),
};

/** One numbered keyspace. Keys and fields expire lazily, when something looks at them. */
export class Database {
  readonly entries = new Map<string, RedisEntry>();

  constructor(
    readonly index: number,
    private readonly owner: DatabaseOwner,
  ) {}

  find(key: string): RedisEntry | undefined {
    const { owner } = this;
    const entry = this.entries.get(key);
    if (entry === undefined) return undefined;
    const live = liveAt(entry, owner.now);
    if (live === entry) return live;
    const isWhole = isExpired(entry, owner.now);
    if (owner.isReplica) return live ?? (isWhole ? undefined : { ...entry, type: "hash", value: new Hash() });
    if (live === undefined) this.entries.delete(key);
    else this.entries.set(key, live);
    owner.expired(this, key, firstExpiry(entry));
    this.notify(key, isWhole ? "expired" : "hexpired");
    if (!isWhole && live === undefined) this.notify(key, "del");
    return live;
  }

  /** Looks without reaping, so that an observer cannot alter what a later clock jump brings back. */
  peek(key: string, now: number): RedisEntry | undefined {
    const entry = this.entries.get(key);
    return entry && liveAt(entry, now);
  }

  /** Refuses a key of another type. */
  read<T extends ValueType>(key: string, type: T): Values[T] | undefined {
    const entry = this.find(key);
    if (entry !== undefined && entry.type !== type) throw WRONG_TYPE;
    return entry?.value as Values[T] | undefined;
  }

  /** Creates the collection if it is missing. The caller must fill it, then call `modified`. */
  open<T extends CollectionType>(key: string, type: T): Values[T] {
    const existing = this.read(key, type);
    if (existing !== undefined) return existing;
    const value = EMPTY[type]();
    this.entries.set(key, { type, value, expiresAt: null } as RedisEntry);
    this.notify(key, "new");
    return value;
  }

  put(key: string, entry: RedisEntry, ...events: KeyEvent[]): void {
    const isNew = this.find(key) === undefined;
    this.entries.set(key, entry);
    this.owner.written(this, key);
    if (isNew) this.notify(key, "new");
    for (const event of events) this.notify(key, event);
  }

  /** Follows every change in place. A collection that is left empty goes, unless it is a stream. */
  modified(key: string, ...events: KeyEvent[]): void {
    this.owner.written(this, key);
    for (const event of events) this.notify(key, event);
    const entry = this.entries.get(key);
    if (entry === undefined || entry.type === "string" || entry.type === "stream") return;
    if ((entry.type === "list" ? entry.value.length : entry.value.size) > 0) return;
    this.entries.delete(key);
    this.notify(key, "del");
  }

  /** Follows a write that changed nothing. Watchers and listeners hear of it, but no replica does. */
  touched(key: string, event: KeyEvent): void {
    this.owner.breakWatches(this, key);
    this.notify(key, event);
  }

  delete(key: string, event: KeyEvent | null = "del"): boolean {
    if (this.find(key) === undefined) return false;
    this.entries.delete(key);
    this.owner.written(this, key);
    if (event !== null) this.notify(key, event);
    return true;
  }

  notify(key: string, event: KeyEvent): void {
    this.owner.notify(this, key, event);
  }

  /** Reaps the keys that are due, and lists the rest. */
  liveKeys(): string[] {
    return [...this.entries.keys()].filter((key) => this.find(key) !== undefined);
  }

  clear(): void {
    for (const key of this.liveKeys()) this.delete(key, null);
  }
}

export interface KeyRef {
  readonly database: Database;
  readonly key: string;
}

/** Distinct keys, in the order of their first mention. */
export class KeyRefs {
  private refs: KeyRef[] = [];
  private index: Set<string> | undefined;

  get empty(): boolean {
    return this.refs.length === 0;
  }

  add(database: Database, key: string): void {
    if (!this.has(database, key)) {
      this.refs.push({ database, key });
      this.index?.add(`${database.index} ${key}`);
    }
  }

  has(database: Database, key: string): boolean {
    // Nearly every command writes a key or two, and a scan of those beats hashing.
    if (this.refs.length < 16) return this.refs.some((ref) => ref.key === key && ref.database === database);
    this.index ??= new Set(this.refs.map((ref) => `${ref.database.index} ${ref.key}`));
    return this.index.has(`${database.index} ${key}`);
  }

  take(): KeyRef[] {
    const { refs } = this;
    this.refs = [];
    this.index = undefined;
    return refs;
  }
}
