import type { CommandEvent } from "./history.js";
import type { KeyState } from "./keys.js";
import type { Learned } from "./learned.js";
import type { Match } from "./patterns.js";

/** The share of its TTL for which a lock that gives no sign is taken at its word. */
export const TRUSTED_SHARE = 0.9;

export type MarkEnd =
  | { time: number; by: "expiry" }
  /** `replaced` if the command put another holder's mark in its place. */
  | { time: number; by: "command"; command: CommandEvent; replaced: boolean }
  | { time: number; by: "fault"; index: number };

/** The life of one string, record, field or member that a client wrote. */
export interface Mark {
  node: number;
  key: string;
  /** A record's values have a NUL between them. */
  value: string;
  /** The field or member that it is, where it is one by itself. */
  field: string;
  type: KeyState["type"];
  writer: string;
  /** The part of the lock that it is. Whatever keeps nobody out has none. */
  part: Match | undefined;
  /** The command that first wrote it. */
  origin: CommandEvent;
  /** When its writer wrote it or changed its value. */
  writes: number[];
  /** When its writer wrote it or began its lease anew. */
  renewals: number[];
  /** When its writer, still waiting, last wrote the same member in another key. Its deadline may be kept there. */
  refreshedAt?: number;
  /** When it first had an expiry, a session or a lease that clients time, and how long that was as it was granted. */
  lease?: { since: number; ms: number };
  /** Other clients' commands that moved its expiry, or its score. */
  tampering: CommandEvent[];
  /** When it stopped being its writer's. */
  end?: MarkEnd;
  /** When it left the server, which is later where a lease stays until a client sweeps it away. */
  goneAt?: number;
}

export const isLock = (mark: Mark): boolean => mark.part !== undefined;

/** Of a lock that is not recognised, anything may be a part. */
export const mayBeLock = (mark: Mark, learned: Learned | undefined): boolean =>
  isLock(mark) || learned?.parts.length === 0;

export const isAliveAt = (mark: Mark, time: number): boolean => !mark.end || mark.end.time > time;

export const isOnServerAt = (mark: Mark, time: number): boolean =>
  (mark.writes[0] ?? 0) <= time && (mark.goneAt ?? Infinity) > time;

/** Whether it goes when its writer's connection does. */
export const isBoundToConnection = (mark: Mark): boolean => mark.lease?.ms === Infinity;

/** The field of a record, whose parts have fixed names, begins with this. */
export const RECORD = "\0";

export const isRecord = ({ field }: Mark): boolean => field.startsWith(RECORD);
