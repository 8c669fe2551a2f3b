import type { Deployment } from "./deployment.js";
import type { Fault } from "./faults.js";
import { DEFAULT_KEY } from "./keys.js";
import type { Pattern } from "./patterns.js";
import type { Trigger } from "./trigger.js";
import type { OfWorkload } from "./workload.js";

/** A loop of calls to `withLock`, one after another. */
export interface Task {
  /** Default: at once. */
  start?: Trigger | undefined;
  /** How long the work takes. */
  holdMs: number;
  /** Default 1. */
  rounds?: number | undefined;
  /** The rest between two rounds. Default 0. */
  restMs?: number | undefined;
  /** A refused call is made again until its round is this old, so that a lock that never waits is contended too. */
  persistMs?: number | undefined;
  /** Default `stock`. */
  key?: string | undefined;
  /** More keys, taken in the same call through `withLocks`. */
  alsoKeys?: string[] | undefined;
  /** A key that the work takes too, by a call of its own a quarter of the way through. It may be the same key. */
  innerKey?: string | undefined;
}

/** One process. Its tasks run at once and share the lock's client. */
export interface ClientPlan {
  name: string;
  /** Connects when its first task starts, and not with the others. */
  late?: boolean | undefined;
  tasks: Task[];
}

/** What only the lab's own experiments on a lock do. No such plan is judged or saved. */
export interface Experiment {
  /** The trial ends with the first of these, and sends in no probe. */
  until: Trigger[];
  /** Deletes, on every server, the keys that fit `keys` better than `others`, or only some fields of those. */
  takeAway?: { when: Trigger; keys: Pattern[]; others: Pattern[]; field?: { name: Pattern; others: Pattern[] } };
}

/** All that one trial does, as plain data. */
export interface Plan extends OfWorkload {
  seed: number;
  ttlMs: number;
  waitMs: number;
  /** Default `standalone`. */
  deployment?: Deployment | undefined;
  /** Whether each standalone Redis has a replica, or a service with consensus has three members and not one. */
  replicas?: boolean | undefined;
  /** Whether the work stops when `isValid()` is false. It always stops for an aborted signal. */
  heed?: boolean | undefined;
  /** With `version`, the stock refuses a write if another came after its read. */
  guard?: "version" | undefined;
  clients: ClientPlan[];
  faults: Fault[];
  experiment?: Experiment | undefined;
}

export const INITIAL_STOCK = 100;

export const firstKeyOf = ({ clients }: Plan): string => clients[0]?.tasks[0]?.key ?? DEFAULT_KEY;

/** A, B, C, … Z, A2, B2, … */
export function clientName(index: number): string {
  return String.fromCharCode(65 + (index % 26)) + (index < 26 ? "" : Math.floor(index / 26) + 1);
}

/** How long a call may be pending before it hangs. ioredis backs off up to 5 s, and gives a connection 10 s. */
export const hangLimitMs = ({ waitMs, ttlMs }: Pick<Plan, "waitMs" | "ttlMs">): number =>
  2 * waitMs + 3 * ttlMs + 20_000;

/** How long after a call has settled its release may still be on its way. */
export const graceMs = ({ ttlMs }: Pick<Plan, "ttlMs">, roundTripMs: number): number =>
  Math.max(ttlMs / 10, 2 * roundTripMs);

/** How long a lock must stay out of reach to count as stuck or unavailable. */
export const patienceMs = ({ ttlMs }: Pick<Plan, "ttlMs">): number => 3 * ttlMs;
