import { clockChangeOf } from "./faults.js";
import type { CommandEvent, History, HistoryEvent } from "./history.js";
import { countedFrom, type KeyState, withoutDueFields } from "./keys.js";
import { type Item, LockReader, type Reading } from "./lock-reader.js";
import { isLock, isRecord, type Mark, type MarkEnd } from "./marks.js";
import { sum } from "./numbers.js";

interface LiveKey {
  state: KeyState;
  marks: Map<string, Mark>;
  /** For those of its marks that are fields with an expiry of their own. */
  expiries: Map<string, number> | undefined;
}

function expiriesOf(items: readonly Item[]): LiveKey["expiries"] {
  let expiries: LiveKey["expiries"];
  for (const { name, expiresAt } of items) {
    if (expiresAt !== undefined) expiries = (expiries ?? new Map()).set(name, expiresAt);
  }
  return expiries;
}

/** Follows the keys of one server. */
class ServerLedger {
  private readonly keys = new Map<string, LiveKey>();
  private clockOffset = 0;
  private readonly jumps: { time: number; ms: number }[] = [];
  /** No key or field expires before this, on the server's clock. */
  private nextExpiry = Infinity;

  constructor(
    private readonly node: number,
    private readonly all: Mark[],
    private readonly reader: LockReader,
  ) {}

  expire(time: number): void {
    if (this.nextExpiry - this.clockOffset > time) return;
    this.nextExpiry = Infinity;
    const endAt = (expiresAt: number): MarkEnd => ({
      time: Math.max(expiresAt - this.clockOffset, this.jumps.at(-1)?.time ?? 0),
      by: "expiry",
    });
    for (const [name, key] of this.keys) {
      for (const [field, expiresAt] of key.expiries ?? []) {
        const mark = key.marks.get(field);
        if (!this.isDue(expiresAt, time)) continue;
        if (mark) this.finish(mark, endAt(Math.min(expiresAt, key.state.expiresAt ?? Infinity)));
        key.marks.delete(field);
        key.expiries?.delete(field);
      }
      const { expiresAt } = key.state;
      if (expiresAt !== null && this.isDue(expiresAt, time)) this.remove(name, key, endAt(expiresAt));
      else this.expectExpiry(key);
    }
  }

  private isDue(expiresAt: number, time: number): boolean {
    return expiresAt - this.clockOffset <= time;
  }

  setClock(time: number, offset: (current: number) => number): void {
    this.expire(time);
    this.jumps.push({ time, ms: offset(this.clockOffset) - this.clockOffset });
    this.clockOffset = offset(this.clockOffset);
  }

  /** Where a key may have run out as the command ran, it is taken to have: that accuses nobody. */
  run(command: CommandEvent): void {
    this.expire(command.time + (command.doubtMs ?? 0));
    for (const state of command.changes) this.change(state, command);
    if (this.reader.isIn(command.client, "call")) this.refresh(command);
  }

  private refresh({ client, time, changes }: CommandEvent): void {
    for (const { marks } of this.keys.values()) {
      for (const mark of marks.values()) {
        if (mark.writer !== client || !isLock(mark) || isRecord(mark) || this.reader.runsOutAt(mark) === Infinity)
          continue;
        const isWrittenIn = ({ key }: KeyState): boolean =>
          key !== mark.key && this.keys.get(key)?.marks.get(mark.field)?.writes.at(-1) === time;
        if (changes.some(isWrittenIn)) mark.refreshedAt = time;
      }
    }
  }

  lapse(time: number, names: readonly string[]): void {
    for (const [name, key] of this.keys) if (names.includes(name)) this.remove(name, key, { time, by: "expiry" });
  }

  replace(time: number, states: KeyState[], index: number): void {
    this.expire(time);
    for (const [name, key] of this.keys) {
      const state = states.find((candidate) => candidate.key === name);
      const items = state ? this.reader.itemsOf(state) : [];
      for (const [item, mark] of key.marks) {
        if (items.some((other) => other.name === item && (mark.type !== "string" || other.value === mark.value)))
          continue;
        this.finish(mark, { time, by: "fault", index });
        key.marks.delete(item);
      }
    }
    const before = new Map(this.keys);
    this.keys.clear();
    for (const state of states) {
      const marks = before.get(state.key)?.marks ?? new Map();
      this.keep({ state, marks, expiries: expiriesOf(this.reader.itemsOf(state)) });
    }
  }

  keysAt(time: number): KeyState[] {
    this.expire(time);
    return [...this.keys.values()]
      .map(({ state }) => countedFrom(this.clockOffset, withoutDueFields(state, time + this.clockOffset)))
      .filter(({ type }) => type !== "none");
  }

  private keep(key: LiveKey): void {
    this.keys.set(key.state.key, key);
    this.expectExpiry(key);
  }

  private expectExpiry({ state: { expiresAt }, expiries }: LiveKey): void {
    this.nextExpiry = Math.min(this.nextExpiry, expiresAt ?? Infinity);
    if (expiries) this.nextExpiry = Math.min(this.nextExpiry, ...expiries.values());
  }

  private remove(name: string, key: LiveKey, end: MarkEnd): void {
    for (const mark of key.marks.values()) this.finish(mark, end);
    this.keys.delete(name);
  }

  private findsItOver(mark: Mark, command: CommandEvent): boolean {
    const jumps = this.jumps.filter(({ time }) => time >= (mark.renewals.at(-1) ?? 0));
    return this.reader.findsItOver(mark, command, Math.max(0, sum(jumps.map(({ ms }) => ms))));
  }

  /** A lease that clients time may have run out well before it leaves the server. */
  private finish(mark: Mark, end: MarkEnd): void {
    const time = Math.min(end.time, this.reader.runsOutAt(mark));
    const hasRunOut = time < end.time || (end.by === "command" && this.findsItOver(mark, end.command));
    mark.end = hasRunOut ? { time, by: "expiry" } : end;
    mark.goneAt = end.time;
  }

  private change(state: KeyState, command: CommandEvent): void {
    const { time, client, doubtMs = 0 } = command;
    const before = this.keys.get(state.key);
    const marks = new Map<string, Mark>();
    let kept = 0;
    const items = this.reader.itemsOf(state);
    for (const item of items) {
      const old = before?.marks.get(item.name);
      // A server still lists a field in the very moment that ended its mark.
      if (!old && item.expiresAt !== undefined && this.isDue(item.expiresAt, time + doubtMs)) continue;
      const isFieldMoved = before?.expiries?.get(item.name) !== item.expiresAt;
      if (old?.value === item.value) kept++;
      const mark = old?.value === item.value ? old : this.written(old, item, state, command);
      if (!mark) continue;
      marks.set(item.name, mark);
      mark.part ??= item.part;
      if (isFieldMoved) this.extend([mark], true, command);
      const ms = this.reader.ownLeaseMs(mark) ?? this.statedLeaseMs(state, item, time);
      if (ms === undefined) continue;
      mark.lease ??= { since: time, ms };
      // A provisional lease may be made whole before the work begins.
      const isGranting =
        mark.writer === client && this.reader.isIn(client, "call") && !this.reader.isIn(client, "enter");
      if (isGranting && (isFieldMoved || before?.state.expiresAt !== state.expiresAt)) mark.lease.ms = ms;
    }
    const key = { state, marks, expiries: expiriesOf(items) };
    if (before?.state.expiresAt !== state.expiresAt || state.sessionMs !== undefined) {
      const timedByKey = [...marks.values()].filter(({ field }) => !key.expiries?.has(field));
      this.extend(timedByKey, kept === marks.size && kept === before?.marks.size, command);
    }
    for (const [name, mark] of before?.marks ?? [])
      if (marks.get(name) !== mark) this.finish(mark, { time, by: "command", command, replaced: marks.has(name) });
    this.keys.delete(state.key);
    if (state.type !== "none") this.keep(key);
  }

  private statedLeaseMs({ expiresAt, sessionMs }: KeyState, item: Item, time: number): number | undefined {
    const first = Math.min(expiresAt ?? Infinity, item.expiresAt ?? Infinity);
    if (first < Infinity) return first - this.clockOffset - time;
    return sessionMs === null ? Infinity : sessionMs;
  }

  /** A command moved the expiry of these marks, or of their key. One that adds or removes a member does so for that member's sake. */
  private extend(marks: Mark[], isAllItDid: boolean, command: CommandEvent): void {
    const isSole = marks.filter(isLock).length <= 1;
    for (const mark of marks) {
      if (!this.reader.goesByExpiry(mark)) continue;
      const hasKeyToItself = isSole && this.reader.ownLeaseMs(mark) === undefined;
      if (mark.writer === command.client) {
        if (isAllItDid || hasKeyToItself) renew(mark, command.time);
      } else if (hasKeyToItself && isLock(mark)) mark.tampering.push(command);
    }
  }

  /** The mark that an item is after a command gave it a new value: the one it was, a new one, or none. */
  private written(old: Mark | undefined, item: Item, state: KeyState, command: CommandEvent): Mark | undefined {
    const { client, time } = command;
    if (this.reader.isRelease(item, command)) return undefined;
    if (old?.writer === client && this.reader.isHandOver(item, command)) return undefined;
    // A member stays its writer's whoever moves its score.
    const isMember = state.type === "zset";
    if (old && (isMember || (old.writer === client && !this.findsItOver(old, command)))) {
      old.value = item.value;
      if (old.writer !== client) old.tampering.push(command);
      else old.writes.push(time);
      if (old.writer === client && this.reader.beginsLeaseAnew(old)) renew(old, time);
      return old;
    }
    const { key, type } = state;
    const { name: field, value, part } = item;
    const mark = {
      node: this.node,
      key,
      field,
      value,
      type,
      writer: client,
      origin: command,
      part,
      writes: [time],
      renewals: [time],
      tampering: [],
    };
    this.all.push(mark);
    return mark;
  }
}

function renew({ renewals }: Mark, time: number): void {
  if (renewals.at(-1) !== time) renewals.push(time);
}

/** Follows the keys of every server, event by event. */
export class Ledger {
  /** Everything that clients wrote, in order of writing, with how each thing ended. */
  readonly marks: Mark[] = [];
  private readonly servers: ServerLedger[] = [];
  private readonly reader: LockReader;

  constructor(reading: Reading) {
    this.reader = new LockReader(reading);
  }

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
    } else this.reader.follow(event);
  }

  expire(time: number): void {
    for (const server of this.servers) server?.expire(time);
  }

  /** A server's keys, the last written last, with their expiries on the lab's clock. `time` never goes back. */
  keysAt(node: number, time: number): KeyState[] {
    return this.server(node).keysAt(time);
  }

  /** When the lease of a mark that is still on its server ends, unless the server itself ends it. */
  runsOutAt(mark: Mark): number {
    return this.reader.runsOutAt(mark);
  }

  private server(node: number): ServerLedger {
    this.servers[node] ??= new ServerLedger(node, this.marks, this.reader);
    return this.servers[node];
  }
}

/** Everything that clients wrote on the servers, in order of writing, with how each thing ended. */
export function traceMarks(history: History, permits: number): Mark[] {
  const { plan, roundTripMs, learned, events, endTime } = history;
  const ledger = new Ledger({ plan, roundTripMs, learned, permits });
  for (const event of events) ledger.add(event);
  ledger.expire(endTime);
  for (const mark of ledger.marks) {
    const time = ledger.runsOutAt(mark);
    if (time <= endTime) mark.end ??= { time, by: "expiry" };
  }
  return ledger.marks;
}
