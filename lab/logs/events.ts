import { BadValue } from "./bad-line.js";
import { doubled, gathered, orderByKeyAndTime } from "./columns.js";

export const MAX_EVENTS = 20_000_000;
const MAX_NAMES = 5_000_000;

/** Numbers each distinct name, so that a row holds four bytes and not a string. */
export class Names {
  private readonly ids = new Map<string, number>();
  private readonly names: string[] = [];
  private latest = 0;

  get size(): number {
    return this.names.length;
  }

  idOf(name: string): number {
    // Rows often repeat the name above them, and comparing is quicker than hashing.
    if (name !== this.names[this.latest]) this.latest = this.ids.get(name) ?? this.add(name);
    return this.latest;
  }

  nameOf(id: number): string {
    return this.names[id] ?? "";
  }

  private add(name: string): number {
    if (this.size >= MAX_NAMES) throw tooMany(MAX_NAMES, "clients or keys");
    // A copy, since a piece of a block would keep all of that block in memory.
    const kept = ` ${name}`.slice(1);
    this.ids.set(kept, this.size);
    return this.names.push(kept) - 1;
  }
}

const tooMany = (limit: number, what: string): BadValue =>
  new BadValue(`the log has more than ${limit.toLocaleString("en-US")} ${what}. Split it by key or by day.`);

export interface Source {
  path: string;
  firstRow: number;
  /** The finest step, in ns, in which its times are written. */
  tick: number;
}

export interface LogEvent {
  line: number;
  /** In ns from any moment near the log, since ns from 1970 do not fit a double. */
  time: number;
  isAcquire: boolean;
  client: string;
  key: string;
  token: number | bigint | undefined;
  /** A hash of the trace, or 0. */
  trace: number;
}

/** Every acquire and release of a log, in columns. A row is an index into them. */
export class Events {
  readonly clients = new Names();
  readonly keys = new Names();
  readonly sources: Source[] = [];
  size = 0;
  withToken = 0;
  private times = new Float64Array(1024);
  private tokens = new Float64Array(1024);
  private lines = new Uint32Array(1024);
  private clientIds = new Uint32Array(1024);
  private keyIds = new Uint32Array(1024);
  private traces = new Uint32Array(1024);
  private acquires = new Uint8Array(1024);
  /** Each row's place in the order of reading, once they are arranged. */
  private origins: Uint32Array | undefined;
  private readonly largeTokens = new Map<number, bigint>();

  /** The rows that follow come from this file. */
  open(path: string): Source {
    const source = { path, firstRow: this.size, tick: Number.POSITIVE_INFINITY };
    this.sources.push(source);
    return source;
  }

  add({ line, time, isAcquire, client, key, token, trace }: LogEvent): void {
    if (this.size >= MAX_EVENTS) throw tooMany(MAX_EVENTS, "events");
    if (this.size === this.times.length) this.grow();
    const row = this.size++;
    this.times[row] = time;
    this.lines[row] = line;
    this.clientIds[row] = this.clients.idOf(client);
    this.keyIds[row] = this.keys.idOf(key);
    this.traces[row] = trace;
    this.acquires[row] = isAcquire ? 1 : 0;
    this.tokens[row] = token === undefined ? Number.NaN : Number(token);
    if (token !== undefined) this.withToken++;
    if (typeof token === "bigint" && isAcquire) this.largeTokens.set(row, token);
  }

  /**
   * Puts the rows in order of key and then of time, so that judging reads memory in a line. None is added after this.
   * Gives the row at which each key ends.
   */
  arrange(): Uint32Array {
    const { order, ends } = orderByKeyAndTime(this.keyIds.subarray(0, this.size), this.keys.size, this.times);
    if (order.every((origin, row) => origin === row)) return ends;
    this.origins = order;
    this.times = gathered(this.times, order);
    this.tokens = gathered(this.tokens, order);
    this.clientIds = gathered(this.clientIds, order);
    this.keyIds = gathered(this.keyIds, order);
    this.traces = gathered(this.traces, order);
    this.acquires = gathered(this.acquires, order);
    return ends;
  }

  time(row: number): number {
    return this.times[row] ?? 0;
  }

  isAcquire(row: number): boolean {
    return this.acquires[row] === 1;
  }

  clientId(row: number): number {
    return this.clientIds[row] ?? 0;
  }

  keyId(row: number): number {
    return this.keyIds[row] ?? 0;
  }

  trace(row: number): number {
    return this.traces[row] ?? 0;
  }

  /** Exact for an acquire. A release's may be rounded. */
  token(row: number): number | bigint | undefined {
    const token = this.tokens[row] ?? Number.NaN;
    if (Number.isNaN(token)) return undefined;
    return Number.isSafeInteger(token) ? token : (this.largeTokens.get(this.originOf(row)) ?? token);
  }

  client(row: number): string {
    return this.clients.nameOf(this.clientId(row));
  }

  key(row: number): string {
    return this.keys.nameOf(this.keyId(row)) || "the lock";
  }

  sourceOf(row: number): Source | undefined {
    return this.sources.findLast(({ firstRow }) => firstRow <= this.originOf(row));
  }

  /** `file:line`. */
  place(row: number): string {
    return `${this.sourceOf(row)?.path}:${this.lines[this.originOf(row)]}`;
  }

  private originOf(row: number): number {
    return this.origins?.[row] ?? row;
  }

  private grow(): void {
    this.times = doubled(this.times);
    this.tokens = doubled(this.tokens);
    this.lines = doubled(this.lines);
    this.clientIds = doubled(this.clientIds);
    this.keyIds = doubled(this.keyIds);
    this.traces = doubled(this.traces);
    this.acquires = doubled(this.acquires);
  }
}
