import type { Pattern } from "./patterns.js";
import type { ServiceName } from "./service.js";
import { duration, listed } from "./words.js";

/** A key or a row in which a holder's write keeps others out. */
export interface Part {
  key: Pattern;
  /** In a hash, a set or a row. Those with an id are one holder's each, and the rest make up one record together. */
  fields?: Pattern[] | undefined;
  /** Fields that keep nobody out. */
  otherFields?: Pattern[] | undefined;
  /** What a release that deletes nothing leaves in the record: each value with its field's place. Null is none, and true any. */
  free?: [place: number, value: string | null | true][] | undefined;
  /** How it is released, if not by deleting it: by a write that differs each time, or by leaving it as it is. */
  release?: "write" | "none" | undefined;
}

/** What a result says of the lock that it is about. */
export interface LockFacts {
  /** The keys or rows that keep others out, with `*` for an id. None if the experiments recognised nothing. */
  keys: string[];
  /** How long a dead holder keeps others out. Null if that is for good, or only while it is connected. */
  leaseMs: number | null;
  renews: boolean;
}

/** What experiments showed of a lock at one TTL. */
export interface Learned extends LockFacts {
  ttlMs: number;
  /** Whether a holder kept a second client out at all. */
  excludes: boolean;
  /** Those of the keys in which the lab can tell one holder from another. With none, it cannot see a grant. */
  parts: Part[];
  /** What else the lock writes. */
  beside: Pattern[];
  /** Whether each part keeps others out by itself. If not, the lock goes with the first that goes. */
  eachSuffices: boolean;
  /** What ends the lease: the server, clients that find it too old, the end of a connection, or nothing that was seen. */
  endedBy: "server" | "clients" | "connection" | "nothing";
  /** Where its renewals can be seen. */
  renewsEveryMs?: number | undefined;
  /** How long it took to get the lock when it was free. */
  acquireMs: number;
}

/** For reading a history with no idea of its lock: every write is just a write. */
export const NOTHING_LEARNED: Learned = {
  keys: [],
  leaseMs: null,
  renews: false,
  ttlMs: 0,
  excludes: true,
  parts: [],
  beside: [],
  eachSuffices: false,
  endedBy: "nothing",
  acquireMs: 0,
};

/** What was learned at this TTL. At any other, a lock's times are taken to keep their share of it. */
export function learnedAt(all: readonly Learned[] | undefined, ttlMs: number): Learned | undefined {
  const learned = all?.find((one) => one.ttlMs === ttlMs) ?? all?.[0];
  if (!learned || learned.ttlMs === ttlMs) return learned;
  const scaled = (ms: number): number => Math.round((ms * ttlMs) / learned.ttlMs);
  const { leaseMs, renewsEveryMs } = learned;
  return {
    ...learned,
    ttlMs,
    leaseMs: leaseMs && scaled(leaseMs),
    ...(renewsEveryMs && { renewsEveryMs: scaled(renewsEveryMs) }),
  };
}

export const factsOf = ({ keys, leaseMs, renews }: Learned): LockFacts => ({ keys, leaseMs, renews });

/** "The lock is the key stock, with a lease of 3.0 s, renewed every 1.0 s." */
export function learnedWords(learned: Learned, service: ServiceName): string {
  const { keys, parts, excludes, leaseMs, endedBy, renews, renewsEveryMs } = learned;
  if (!excludes) return "The lock keeps nobody out: with no fault, a second client gets in beside its holder.";
  const renewal = renewsEveryMs ? `, renewed every ${duration(renewsEveryMs)}` : renews ? ", which it renews" : "";
  const endless =
    endedBy === "connection" ? "held for as long as its connection" : "with no lease that was seen to end";
  const lease = leaseMs === null ? endless : `with a lease of ${duration(leaseMs)}${renewal}`;
  const noun = { postgres: "", zookeeper: "the node " }[service as string] ?? `the key${keys.length > 1 ? "s" : ""} `;
  const what = keys.length > 0 ? noun + listed(keys) : "nothing that the lab recognises";
  const caveat =
    parts.length > 0
      ? ""
      : " The lab cannot see who is granted it, so causes are unknown and a bug can pass for a limit.";
  return `The lock is ${what}, ${lease}.${caveat}`;
}
