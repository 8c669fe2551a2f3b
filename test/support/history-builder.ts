import { judge } from "../../lab/judge/judge.js";
import type { FaultFields, FaultKind } from "../../lab/model/fault-kinds.js";
import { durationOf, type Fault } from "../../lab/model/faults.js";
import { type Finding, kindKey } from "../../lab/model/finding.js";
import type { Cancelled, History, HistoryEvent, Problem, Token } from "../../lab/model/history.js";
import type { KeyState } from "../../lab/model/keys.js";
import { type Learned, NOTHING_LEARNED } from "../../lab/model/learned.js";
import { type Guarantees, Trial } from "../../lab/trial/trial.js";

interface Write {
  key?: string;
  value?: string;
  /** Null for no expiry. */
  px?: number | null;
  nodes?: number[];
}

interface Entry {
  token?: Token;
  /** It has a signal, and every look up to this time is good. */
  goodUntil?: number;
}

const TTL_MS = 1000;
const LOOK_EVERY_MS = 50;

/** Writes a history out by hand, with a TTL of 1 s. A caller is "A", or "A#2" for another call on the same client. */
export class HistoryBuilder {
  problem: Problem | undefined;
  private learned: Learned | undefined;
  private readonly lock: Guarantees;
  private readonly events: HistoryEvent[] = [];
  private readonly callers: string[] = [];
  private readonly faults: Fault[] = [];

  constructor(lock: Partial<Guarantees> = {}) {
    this.lock = { nodes: 1, permits: 1, renews: false, releases: true, survives: [], ...lock };
  }

  /** The lock is the key stock, which the server ends after a TTL. Without this the history is as an old one is. */
  learnedAs(more: Partial<Learned> = {}): this {
    const usual = { keys: ["stock"], parts: [{ key: ["stock"] }], ttlMs: TTL_MS, leaseMs: TTL_MS, acquireMs: 1 };
    this.learned = { ...NOTHING_LEARNED, ...usual, endedBy: "server", ...more };
    return this;
  }

  /** A command that changes nothing. */
  ask(time: number, caller: string, name = "get", reply = "nil"): this {
    const { client } = this.of(time, caller);
    return this.add({ type: "command", time, client, node: 0, args: [name, "stock"], reply, changes: [] });
  }

  stall(time: number, ms: number, client?: string): this {
    return this.add({ type: "stall", time, ms, client });
  }

  add(...events: HistoryEvent[]): this {
    this.events.push(...events);
    return this;
  }

  call(time: number, caller: string, key = "stock"): this {
    this.callers.push(caller);
    return this.add({
      type: "call",
      ...this.of(time, caller),
      key,
      ...(caller.startsWith("probe") && { probe: true }),
    });
  }

  command(time: number, caller: string, name: string, change: KeyState, nodes = [0]): this {
    const { client } = this.of(time, caller);
    const args = [name, change.key];
    for (const node of nodes) this.add({ type: "command", time, client, node, args, reply: "OK", changes: [change] });
    return this;
  }

  set(time: number, caller: string, { key = "stock", value = caller, px = TTL_MS, nodes }: Write = {}): this {
    const expiresAt = px === null ? null : time + px;
    return this.command(time, caller, "set", { key, type: "string", items: [["", value]], expiresAt }, nodes);
  }

  del(time: number, caller: string): this {
    return this.command(time, caller, "del", { key: "stock", type: "none", items: [], expiresAt: null });
  }

  enter(time: number, caller: string, { token, goodUntil }: Entry = {}): this {
    const signs = goodUntil !== undefined;
    this.add({ type: "enter", ...this.of(time, caller), signs, ...(token !== undefined && { token }) });
    for (let at = time; at <= (goodUntil ?? -1); at += LOOK_EVERY_MS) this.look(at, caller, true);
    return this;
  }

  /** Asks, is granted, and enters 1 ms later. */
  acquire(time: number, caller: string, how: Write & Entry = {}): this {
    return this.call(time, caller)
      .set(time, caller, how)
      .enter(time + 1, caller, how);
  }

  look(time: number, caller: string, good: boolean): this {
    return this.add({ type: "look", ...this.of(time, caller), good });
  }

  stock(time: number, caller: string, type: "read" | "write", how: { accepted?: boolean; late?: true } = {}): this {
    return this.add({ type, ...this.of(time, caller), value: type === "read" ? 100 : 99, accepted: true, ...how });
  }

  exit(time: number, caller: string): this {
    return this.add({ type: "exit", ...this.of(time, caller), how: "done" });
  }

  return(time: number, caller: string, error?: string): this {
    return this.add({ type: "return", ...this.of(time, caller), error });
  }

  release(time: number, caller: string): this {
    return this.exit(time, caller)
      .del(time + 1, caller)
      .return(time + 2, caller);
  }

  fault<Kind extends FaultKind>(time: number, kind: Kind, fields: FaultFields[Kind], nodes = [0]): this {
    const fault = { kind, when: { on: "time", atMs: time }, ...fields } as Fault;
    const index = this.faults.push(fault) - 1;
    this.add({ type: "fault", time, index, fault, nodes: kind === "pause" || kind === "kill" ? [] : nodes });
    if (kind === "failover" || kind === "eviction") {
      for (const node of nodes) this.add({ type: "keys", time, node, keys: [], index });
    }
    return durationOf(fault) > 0 ? this.add({ type: "heal", time: time + durationOf(fault), index }) : this;
  }

  cancel(time: number, caller: string, phase: Cancelled["phase"]): this {
    const { client, call } = this.of(time, caller);
    const fault: Fault = { kind: "cancel", when: { on: "time", atMs: time }, client };
    const index = this.faults.push(fault) - 1;
    return this.add({ type: "fault", time, index, fault, nodes: [], cancelled: { call, phase } });
  }

  trial(endTime?: number): Trial {
    return new Trial(this.history(endTime), this.lock);
  }

  findings(endTime?: number): Finding[] {
    return judge(this.history(endTime), this.lock).findings();
  }

  unsettled(endTime?: number): string | undefined {
    return judge(this.history(endTime), this.lock).unsettled();
  }

  /** Each as "check blame cause". */
  kinds(endTime?: number): string[] {
    return this.findings(endTime).map(kindKey);
  }

  private of(time: number, caller: string): { time: number; client: string; call: number } {
    return { time, client: caller.split("#")[0] ?? caller, call: this.callers.lastIndexOf(caller) };
  }

  history(end?: number): History {
    const events = this.events.toSorted((first, second) => first.time - second.time);
    const plan = { seed: 1, ttlMs: TTL_MS, waitMs: 3 * TTL_MS, clients: [], faults: this.faults };
    const endTime = end ?? (events.at(-1)?.time ?? 0) + 100;
    return {
      format: 1,
      engine: "sim",
      plan,
      roundTripMs: 2,
      learned: this.learned,
      events,
      endTime,
      problem: this.problem,
    };
  }
}

export const history = (lock?: Partial<Guarantees>): HistoryBuilder => new HistoryBuilder(lock);
