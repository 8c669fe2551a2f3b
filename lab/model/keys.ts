import type { HistoryEvent } from "./history.js";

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
   * `[member, score]`. A list has none: it bears no marks.
   */
  items: [name: string, value: string][];
  /** On the server's own clock, or null for a key that never expires. A history counts it from the trial's start. */
  expiresAt: number | null;
  /**
   * It lasts as long as its writer's session, which ends after this much silence, or with null only by disconnection.
   * A command that lists it again renews it, and a `lapse` event tells when it has gone.
   */
  sessionMs?: number | null | undefined;
}

export function keyName(database: number, key: string): string {
  return database === 0 ? key : `db${database}:${key}`;
}

/** What commands had left on each server by then, whether or not it has run out. */
export function keysAt(events: readonly HistoryEvent[], time: number): (KeyState & { node: number })[] {
  const states = new Map<string, KeyState & { node: number }>();
  for (const event of events) {
    if (event.type !== "command" || event.time > time) continue;
    for (const state of event.changes) states.set(`${event.node} ${state.key}`, { ...state, node: event.node });
  }
  return [...states.values()].filter(({ type }) => type !== "none");
}
