import type { KeyState } from "../../../model/keys.js";
import { formatDouble } from "./numbers.js";
import type { Stream } from "./stream.js";

export class Hash extends Map<string, string> {
  /** When each field that has an expiry of its own runs out. */
  expiries: Map<string, number> | undefined;

  override delete(field: string): boolean {
    this.expiries?.delete(field);
    return super.delete(field);
  }

  copy(): Hash {
    const copy = new Hash(this);
    if (this.expiries?.size) copy.expiries = new Map(this.expiries);
    return copy;
  }
}

export interface Values {
  string: string;
  hash: Hash;
  set: Set<string>;
  zset: Map<string, number>;
  list: string[];
  stream: Stream;
}

export type ValueType = keyof Values;

/** What one key holds. */
export type RedisEntry = { [T in ValueType]: { type: T; value: Values[T]; expiresAt: number | null } }[ValueType];

/** Redis still serves a key in the very millisecond of its expiry. */
export function isExpired(entry: RedisEntry, now: number): boolean {
  return entry.expiresAt !== null && now > entry.expiresAt;
}

/** The entry itself while none of it is due. Otherwise what is left of it. */
export function liveAt(entry: RedisEntry, now: number): RedisEntry | undefined {
  if (isExpired(entry, now)) return undefined;
  if (entry.type !== "hash" || entry.value.expiries === undefined || now <= firstExpiry(entry)) return entry;
  const value = entry.value.copy();
  for (const [field, expiresAt] of entry.value.expiries) if (now > expiresAt) value.delete(field);
  return value.size > 0 ? { ...entry, value } : undefined;
}

/** When the key or any field of it runs out. */
export function firstExpiry(entry: RedisEntry): number {
  let first = entry.expiresAt ?? Infinity;
  if (entry.type === "hash") for (const at of entry.value.expiries?.values() ?? []) first = Math.min(first, at);
  return first;
}

export function copyEntry(entry: RedisEntry): RedisEntry {
  const { expiresAt } = entry;
  switch (entry.type) {
    case "string":
      return { type: "string", value: entry.value, expiresAt };
    case "hash":
      return { type: "hash", value: entry.value.copy(), expiresAt };
    case "set":
      return { type: "set", value: new Set(entry.value), expiresAt };
    case "zset":
      return { type: "zset", value: new Map(entry.value), expiresAt };
    case "list":
      return { type: "list", value: [...entry.value], expiresAt };
    case "stream":
      return { type: "stream", value: entry.value.copy(), expiresAt };
  }
}

export type Scored = [member: string, score: number];

/** Sorts on every read: the sorted sets of locks and semaphores hold a handful of members. */
export function inScoreOrder(zset: Values["zset"] | undefined): Scored[] {
  return [...(zset ?? [])].sort(([a, scoreA], [b, scoreB]) => ((scoreA === scoreB ? a < b : scoreA < scoreB) ? -1 : 1));
}

export function toKeyState(key: string, entry: RedisEntry | undefined): KeyState {
  if (entry === undefined) return { key, type: "none", items: [], expiresAt: null };
  const type = entry.type === "stream" ? "list" : entry.type;
  const state: KeyState = { key, type, items: itemsOf(entry), expiresAt: entry.expiresAt };
  if (entry.type === "hash" && entry.value.expiries?.size) state.fieldsExpireAt = [...entry.value.expiries];
  return state;
}

function itemsOf(entry: RedisEntry): KeyState["items"] {
  switch (entry.type) {
    case "string":
      return [["", entry.value]];
    case "hash":
      return [...entry.value];
    case "set":
      return Array.from(entry.value, (member) => [member, ""]);
    case "zset":
      return inScoreOrder(entry.value).map(([member, score]) => [member, formatDouble(score)]);
    case "list":
    case "stream":
      return [];
  }
}
