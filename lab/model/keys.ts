/**
 * One key as the lab sees it; on another service than Redis, a node or a held lock as a string, and a row as a hash.
 * Names and values are byte strings: one character a byte.
 * A key outside database 0 is named `db<N>:<key>`.
 */
export interface KeyState {
  key: string;
  /** `none` says that the key is gone. */
  type: "none" | "string" | "hash" | "set" | "zset" | "list";
  /**
   * A string is the one pair `["", value]`, a hash has `[field, value]`, a set `[member, ""]`, and a sorted set
   * `[member, score]`. A list has none: it bears no marks. A stream counts as a list.
   */
  items: [name: string, value: string][];
  /** On the server's own clock, or null for a key that never expires. A history counts it from the trial's start. */
  expiresAt: number | null;
  /** For a hash, the fields that have an expiry of their own, on the same clock. */
  fieldsExpireAt?: [field: string, expiresAt: number][] | undefined;
  /**
   * It lasts as long as its writer's session, which ends after this much silence, or with null only by disconnection.
   * A command that lists it again renews it, and a `lapse` event tells when it has gone.
   */
  sessionMs?: number | null | undefined;
}

export function keyName(database: number, key: string): string {
  return database === 0 ? key : `db${database}:${key}`;
}

/** The same state with its times counted from `origin`. */
export function countedFrom(origin: number, state: KeyState): KeyState {
  const { expiresAt, fieldsExpireAt } = state;
  const moved = expiresAt === null ? state : { ...state, expiresAt: expiresAt - origin };
  if (fieldsExpireAt === undefined) return moved;
  return { ...moved, fieldsExpireAt: fieldsExpireAt.map(([field, at]) => [field, at - origin]) };
}

/** What is left of a key once the fields that ran out before `time` have gone. */
export function withoutDueFields(state: KeyState, time: number): KeyState {
  const { fieldsExpireAt = [], ...rest } = state;
  const due = fieldsExpireAt.filter(([, at]) => at < time).map(([field]) => field);
  if (due.length === 0) return state;
  const items = state.items.filter(([field]) => !due.includes(field));
  if (items.length === 0) return { key: state.key, type: "none", items, expiresAt: null };
  const left = fieldsExpireAt.filter(([field]) => !due.includes(field));
  return { ...rest, items, ...(left.length > 0 && { fieldsExpireAt: left }) };
}

export const DEFAULT_KEY = "stock";

/** The second key of a search. Its hash tag puts it in the same slot of a Cluster. */
export const OTHER_KEY = "{stock}till";
