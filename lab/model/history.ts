import type { Excerpt } from "./excerpt.js";
import type { Fault } from "./faults.js";
import type { KeyState } from "./keys.js";
import type { Learned } from "./learned.js";
import type { Sequencer } from "./lock.js";
import type { Plan } from "./plan.js";
import type { Trace } from "./source.js";

/** One engine, with its servers on this machine or in a container. */
export const REAL_ENGINES = ["real", "docker"] as const;
export type RealEngineName = (typeof REAL_ENGINES)[number];
export type EngineName = "sim" | RealEngineName;

/** A whole number too large for a double is kept as its digits. */
export type Token = number | string;

export const tokenValue = (token: Token): number | bigint => (typeof token === "string" ? BigInt(token) : token);

interface OfCall {
  time: number;
  client: string;
  /** Numbers the calls of one trial. */
  call: number;
}

export interface CallEvent extends OfCall {
  type: "call";
  key: string;
  alsoKeys?: string[];
  /** The call inside whose work it was made. */
  within?: number;
  /** By a fresh client that the lab sends in at the end, to see whether the lock can still be had. */
  probe?: true;
  /** Its task's trigger never came, so it was made when all else was over. */
  untriggered?: true;
}

/** `signs` says whether the lease has a signal or `isValid`. */
export type EnterEvent = OfCall & { type: "enter"; token?: Token; sequencer?: Sequencer; signs: boolean };
export type LookEvent = OfCall & { type: "look"; good: boolean };
export type StockEvent = OfCall & { type: "read" | "write"; value: number; accepted: boolean; late?: true };
export type ExitEvent = OfCall & { type: "exit"; how: "done" | "aborted" | "invalid" | "refused" | "threw" };
export type ReturnEvent = OfCall & { type: "return"; error?: string };

export interface CommandEvent {
  type: "command";
  time: number;
  client: string;
  node: number;
  args: string[];
  reply: string;
  /** The new state of each key that it changed. */
  changes: readonly KeyState[];
  /** On real servers, it ran at some moment in this many ms after `time`. */
  doubtMs?: number;
  /** The index of the event in the trace at which the lock asked its client for it. */
  request?: number | undefined;
}

/** All the keys of a server, after a fault changed them. */
interface KeysEvent {
  type: "keys";
  time: number;
  node: number;
  keys: KeyState[];
  /** The fault's index in the plan. */
  index: number;
}

/** The server ended the sessions of these keys, at no client's word. The lab saw it before any client could. */
export interface LapseEvent {
  type: "lapse";
  time: number;
  node: number;
  keys: string[];
}

/** What a `cancel` hit. */
export interface Cancelled {
  call: number;
  phase: "acquire" | "release";
}

/** A client closed a connection that had carried a command. Only an experiment's history has these. */
interface HangUpEvent {
  type: "hang-up";
  time: number;
  client: string;
  lastCommandAt: number;
}

export interface FaultEvent {
  type: "fault";
  time: number;
  index: number;
  fault: Fault;
  /** The servers that it hit, or those at the far end of the links that it hit. */
  nodes: number[];
  cancelled?: Cancelled | undefined;
}

interface HealEvent {
  type: "heal";
  time: number;
  index: number;
}

/** The machine did not run a client, or with no client the lab itself, for `ms` from `time`. */
export interface StallEvent {
  type: "stall";
  time: number;
  client?: string;
  ms: number;
}

export type CrashKind = "uncaught-exception" | "unhandled-rejection" | "unhandled-error-event" | "process-exit";

export interface CrashEvent {
  type: "crash";
  time: number;
  client: string;
  how: CrashKind;
  message: string;
}

export type HistoryEvent =
  | CallEvent
  | EnterEvent
  | LookEvent
  | StockEvent
  | ExitEvent
  | ReturnEvent
  | CommandEvent
  | KeysEvent
  | LapseEvent
  | HangUpEvent
  | FaultEvent
  | HealEvent
  | StallEvent
  | CrashEvent;

/**
 * Why a trial cannot be judged. `lock-file` is the user's to mend; `unsupported` is beyond this engine;
 * `harness` is a failure of the lab or the machine.
 */
export interface Problem {
  kind: "lock-file" | "unsupported" | "harness";
  message: string;
}

/** What happened in one trial. Times are ms on the lab's own clock, which no fault touches. */
export interface History {
  format: 1;
  /** `log` marks an excerpt of a log: only calls, entries and exits, and no servers. */
  engine: EngineName | "log";
  plan: Plan;
  /** An upper bound on an undisturbed round trip to a server. */
  roundTripMs: number;
  /** What experiments had shown of the lock, by which the checks read its keys. */
  learned?: Learned | undefined;
  /** In order of time. */
  events: HistoryEvent[];
  endTime: number;
  /** Which lines of the lock did what. Only a lock file's trial can have it. */
  trace?: Trace | undefined;
  /** With the engine `log`. */
  excerpt?: Excerpt | undefined;
  problem?: Problem;
}

/** What the work throws on purpose. */
export const WORK_ERROR = "the protected work failed";

/** What commands had left on each server by then, whether or not it has run out. */
export function keysAt(events: readonly HistoryEvent[], time: number): (KeyState & { node: number })[] {
  const states = new Map<string, KeyState & { node: number }>();
  for (const event of events) {
    if (event.type !== "command" || event.time > time) continue;
    for (const state of event.changes) states.set(`${event.node} ${state.key}`, { ...state, node: event.node });
  }
  return [...states.values()].filter(({ type }) => type !== "none");
}
