import { clockChangeOf } from "./faults.js";
import type { CommandEvent, HistoryEvent } from "./history.js";
import type { KeyState } from "./keys.js";

export type MarkEnd =
  | { time: number; by: "expiry" }
  | { time: number; by: "command"; command: CommandEvent }
  | { time: number; by: "fault"; index: number };

/** The life of one string, hash field or member that a client wrote. */
export interface Mark {
  node: number;
  key: string;
  value: string;
  type: KeyState["type"];
  writer: string;
  /** When its writer wrote it or changed its value. */
  writes: number[];
  /** When its writer wrote it or moved its expiry. */
  renewals: number[];
  /** When its key first had an expiry or a session, and how long that was. Without either it is no lease. */
  lease?: { since: number; ms: number };
  /** A number that several clients change is a counter, and nobody's lock. */
  counter?: true;
  /** Other clients' commands that moved its expiry while its key held nothing else. */
  tampering: CommandEvent[];
  end?: MarkEnd;
}

interface LiveKey {
  expiresAt: number | null;
  marks: Map<string, Mark>;
}

const isWholeNumber = (value: string): boolean => /^-?\d+$/.test(value);

/** Below any Unix time in seconds. Many locks store a time as their value. */
const LARGEST_COUNT = 1e9;

function isCounting(before: string, after: string): boolean {
  if (!isWholeNumber(before) || !isWholeNumber(after)) return false;
  return Math.abs(Number(before)) < LARGEST_COUNT || BigInt(after) - BigInt(before) === 1n;
}

/** Follows the keys of one server. */
class ServerLedger {
  readonly keys = new Map<string, LiveKey>();
  private clockOffset = 0;
  private clockSetAt = 0;
  /** No key expires before this, on the server's clock. */
  private nextExpiry = Infinity;

  constructor(
    private readonly node: number,
    private readonly all: Mark[],
  ) {}

  expire(time: number): void {
    if (this.nextExpiry - this.clockOffset > time) return;
    this.nextExpiry = Infinity;
    for (const [name, key] of this.keys) {
      if (key.expiresAt === null || key.expiresAt - this.clockOffset > time) this.expectExpiry(key);
      else this.remove(name, key, { time: Math.max(key.expiresAt - this.clockOffset, this.clockSetAt), by: "expiry" });
    }
  }

  setClock(time: number, offset: (current: number) => number): void {
    this.expire(time);
    this.clockOffset = offset(this.clockOffset);
    this.clockSetAt = time;
  }

  /** Where a key may have run out as the command ran, it is taken to have: that accuses nobody. */
  run(command: CommandEvent): void {
    this.expire(command.time + (command.doubtMs ?? 0));
    for (const state of command.changes) this.change(state, command);
  }

  lapse(time: number, names: readonly string[]): void {
    for (const [name, key] of this.keys) if (names.includes(name)) this.remove(name, key, { time, by: "expiry" });
  }

  replace(time: number, states: KeyState[], index: number): void {
    this.expire(time);
    const end: MarkEnd = { time, by: "fault", index };
    for (const [name, key] of this.keys) {
      const state = states.find((candidate) => candidate.key === name);
      for (const [item, mark] of key.marks) {
        if (state?.items.some(([other, value]) => other === item && (item !== "" || value === mark.value))) continue;
        mark.end = end;
        key.marks.delete(item);
      }
      if (state) key.expiresAt = state.expiresAt;
      else this.keys.delete(name);
      this.expectExpiry(key);
    }
  }

  private expectExpiry({ expiresAt }: Pick<LiveKey, "expiresAt">): void {
    this.nextExpiry = Math.min(this.nextExpiry, expiresAt ?? Infinity);
  }

  private remove(name: string, key: LiveKey, end: MarkEnd): void {
    for (const mark of key.marks.values()) mark.end = end;
    this.keys.delete(name);
  }

  private change(state: KeyState, command: CommandEvent): void {
    const { time, client } = command;
    const end: MarkEnd = { time, by: "command", command };
    const before = this.keys.get(state.key);
    if (state.type === "none") {
      if (before) this.remove(state.key, before, end);
      return;
    }
    const marks = new Map<string, Mark>();
    const { sessionMs } = state;
    const expiryMoved = before?.expiresAt !== state.expiresAt || sessionMs !== undefined;
    for (const [item, value] of state.items) {
      const mark = this.carryOver(before?.marks.get(item), state, value, command);
      marks.set(item, mark);
      if (state.expiresAt !== null) mark.lease ??= { since: time, ms: state.expiresAt - this.clockOffset - time };
      else if (sessionMs !== undefined) mark.lease ??= { since: time, ms: sessionMs ?? Infinity };
      // Among several members of a sorted set, each has its own lease in its score.
      if (!expiryMoved || (state.type === "zset" && state.items.length > 1)) continue;
      if (mark.writer !== client) {
        if (state.items.length === 1 && before?.marks.size === 1) mark.tampering.push(command);
      } else if (mark.renewals.at(-1) !== time) mark.renewals.push(time);
    }
    if (before) for (const [item, mark] of before.marks) if (marks.get(item) !== mark) mark.end = end;
    this.keys.set(state.key, { expiresAt: state.expiresAt, marks });
    this.expectExpiry(state);
  }

  /** The mark that an item is after a command: the one it was, or a new one if another client took it over. */
  private carryOver(old: Mark | undefined, state: KeyState, value: string, { client, time }: CommandEvent): Mark {
    if (old?.value === value) return old;
    if (old?.writer === client) {
      old.value = value;
      old.writes.push(time);
      old.renewals.push(time);
      return old;
    }
    // A member stays its writer's whoever moves its score.
    if (old && (state.type === "zset" || (state.sessionMs === undefined && isCounting(old.value, value)))) {
      if (state.type !== "zset") old.counter = true;
      old.value = value;
      return old;
    }
    const mark: Mark = {
      node: this.node,
      key: state.key,
      value,
      type: state.type,
      writer: client,
      writes: [time],
      renewals: [time],
      tampering: [],
    };
    this.all.push(mark);
    return mark;
  }
}

/** Follows the keys of every server, event by event. */
export class Ledger {
  /** Everything that clients wrote, in order of writing, with how each thing ended. */
  readonly marks: Mark[] = [];
  private readonly servers: ServerLedger[] = [];

  add(event: HistoryEvent): void {
    const { type } = event;
    if (type === "command") {
      if (event.changes.length > 0) this.server(event.node).run(event);
    } else if (type === "keys") {
      this.server(event.node).replace(event.time, event.keys, event.index);
    } else if (type === "lapse") {
      this.server(event.node).lapse(event.time, event.keys);
    } else if (type === "fault") {
      const change = clockChangeOf(event.fault);
      if (change) for (const node of event.nodes) this.server(node).setClock(event.time, change);
    }
  }

  expire(time: number): void {
    for (const server of this.servers) server?.expire(time);
  }

  private server(node: number): ServerLedger {
    this.servers[node] ??= new ServerLedger(node, this.marks);
    return this.servers[node];
  }
}

/** Everything that clients wrote on the servers up to `until`, in order of writing, with how each thing ended. */
export function traceMarks(events: readonly HistoryEvent[], until: number): Mark[] {
  const ledger = new Ledger();
  for (const event of events) ledger.add(event);
  ledger.expire(until);
  return ledger.marks;
}

export const isLease = (mark: Mark): boolean => mark.lease !== undefined && !mark.counter;

export const isAliveAt = (mark: Mark, time: number): boolean => !mark.end || mark.end.time > time;

/** Whether it goes when its writer's connection does. */
export const isBoundToConnection = (mark: Mark): boolean => mark.lease?.ms === Infinity;
