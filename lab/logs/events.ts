import { tooMany } from "./bad-line.js";
import { type Columns, columnsOf, copyRows, gathered } from "./columns.js";
import { Names } from "./names.js";
import { orderByKeyAndTime } from "./sort.js";
import { isTaking, type LogStep } from "./steps.js";

export const MAX_EVENTS = 20_000_000;

export interface LogFile {
  path: string;
  firstRow: number;
  /** The finest step, in ns, in which its times are written. */
  tick: number;
}

interface LogEvent {
  line: number;
  /** In ns from any moment near the log, since ns from 1970 do not fit a double. */
  time: number;
  step: LogStep;
  client: string;
  key: string;
  token: number | bigint | undefined;
  /** A hash of the trace, or 0. */
  trace: number;
}

/** Events as plain data, which can pass between threads. */
export interface EventsPart {
  columns: Columns;
  size: number;
  withToken: number;
  steps: number;
  hasTraces: boolean;
  clients: string[];
  keys: string[];
  largeTokens: Map<number, bigint>;
}

/** Every acquire and release of a log, in columns. A row is an index into them. */
export class Events {
  readonly clients = new Names();
  readonly keys = new Names();
  readonly files: LogFile[] = [];
  size = 0;
  withToken = 0;
  /** A bit for each step that some row has. */
  steps = 0;
  private hasTraces = false;
  private columns = columnsOf(1024);
  /** Each row's place in the order of reading, once they are arranged. */
  private readingOrder: Uint32Array | undefined;
  private readonly largeTokens = new Map<number, bigint>();

  /** The rows that follow come from this file. */
  open(path: string): LogFile {
    const file = { path, firstRow: this.size, tick: Infinity };
    this.files.push(file);
    return file;
  }

  add({ line, time, step, client, key, token, trace }: LogEvent): void {
    if (this.size >= MAX_EVENTS) throw tooMany(MAX_EVENTS, "events");
    this.growTo(this.size + 1);
    const { columns } = this;
    const row = this.size++;
    columns.times[row] = time;
    columns.lines[row] = line;
    columns.clientIds[row] = this.clients.idOf(client);
    columns.keyIds[row] = this.keys.idOf(key);
    if (trace !== 0) columns.traces[row] = trace;
    columns.steps[row] = step;
    this.steps |= 1 << step;
    columns.tokens[row] = token === undefined ? Number.NaN : Number(token);
    this.hasTraces ||= trace !== 0;
    if (token !== undefined) this.withToken++;
    if (typeof token === "bigint" && isTaking(step)) this.largeTokens.set(row, token);
  }

  asPart(): EventsPart {
    const { columns, size, withToken, steps, hasTraces, largeTokens } = this;
    return {
      columns,
      size,
      withToken,
      steps,
      hasTraces,
      largeTokens,
      clients: this.clients.names,
      keys: this.keys.names,
    };
  }

  /** Adds rows whose times count from `later` ns on. Says false, and adds none, if that may pass a limit or round a time. */
  append(
    { columns, size, withToken, steps, hasTraces, clients, keys, largeTokens }: EventsPart,
    later: number,
  ): boolean {
    const first = this.size;
    if (first + size > MAX_EVENTS || !this.clients.canAdd(clients) || !this.keys.canAdd(keys)) return false;
    if (!Number.isSafeInteger(later)) return false;
    for (let row = 0; row < size; row++) if (!Number.isSafeInteger(columns.times[row])) return false;
    const clientIds = clients.map((name) => this.clients.idOf(name));
    const keyIds = keys.map((name) => this.keys.idOf(name));
    for (let row = 0; row < size; row++) {
      columns.times[row] = (columns.times[row] ?? 0) + later;
      columns.clientIds[row] = clientIds[columns.clientIds[row] ?? 0] ?? 0;
      columns.keyIds[row] = keyIds[columns.keyIds[row] ?? 0] ?? 0;
    }
    this.growTo(first + size);
    copyRows(columns, size, this.columns, first, hasTraces);
    for (const [row, token] of largeTokens) this.largeTokens.set(first + row, token);
    this.size += size;
    this.withToken += withToken;
    this.steps |= steps;
    this.hasTraces ||= hasTraces;
    return true;
  }

  /**
   * Puts the rows in order of key and then of time, so that judging reads memory in a line. None is added after this.
   * Gives the row at which each key ends.
   */
  arrange(): Uint32Array {
    const { columns, size } = this;
    const keyIds = columns.keyIds.subarray(0, size);
    const { rows: order, times, ends } = orderByKeyAndTime(keyIds, this.keys.size, columns.times);
    if (order.every((place, row) => place === row)) return ends;
    this.readingOrder = order;
    // Lines and keys are seldom asked for, so they stay in the order of reading.
    columns.times = times;
    columns.clientIds = gathered(columns.clientIds, order);
    columns.steps = gathered(columns.steps, order);
    if (this.withToken > 0) columns.tokens = gathered(columns.tokens, order);
    if (this.hasTraces) columns.traces = gathered(columns.traces, order);
    return ends;
  }

  time(row: number): number {
    return this.columns.times[row] ?? 0;
  }

  isAcquire(row: number): boolean {
    return isTaking(this.step(row));
  }

  step(row: number): number {
    return this.columns.steps[row] ?? 0;
  }

  /** Of the rows that have been read so far. */
  latestToken(key: string): number | bigint | undefined {
    for (let row = this.size - 1; row >= 0 && this.withToken > 0; row--)
      if (this.token(row) !== undefined && this.keys.nameOf(this.columns.keyIds[row] ?? 0) === key)
        return this.token(row);
    return undefined;
  }

  clientId(row: number): number {
    return this.columns.clientIds[row] ?? 0;
  }

  trace(row: number): number {
    return this.hasTraces ? (this.columns.traces[row] ?? 0) : 0;
  }

  /** Exact for an acquire. A release's may be rounded. */
  token(row: number): number | bigint | undefined {
    const token = this.columns.tokens[row] ?? Number.NaN;
    if (Number.isNaN(token)) return undefined;
    return Number.isSafeInteger(token) ? token : (this.largeTokens.get(this.readAs(row)) ?? token);
  }

  client(row: number): string {
    return this.clients.nameOf(this.clientId(row));
  }

  key(row: number): string {
    return this.keys.nameOf(this.columns.keyIds[this.readAs(row)] ?? 0) || "the lock";
  }

  fileOf(row: number): LogFile | undefined {
    return this.files.findLast(({ firstRow }) => firstRow <= this.readAs(row));
  }

  /** `file:line`. */
  place(row: number): string {
    return `${this.fileOf(row)?.path}:${this.columns.lines[this.readAs(row)]}`;
  }

  /** "A acquired stock (app.log:12)". */
  describe(row: number): string {
    return `${this.client(row)} ${this.isAcquire(row) ? "acquired" : "released"} ${this.key(row)} (${this.place(row)})`;
  }

  /** Its place in the order of reading. */
  readAs(row: number): number {
    return this.readingOrder?.[row] ?? row;
  }

  private growTo(rows: number): void {
    if (rows <= this.columns.times.length) return;
    // Rows that are never written take no memory, and copying takes time.
    const larger = columnsOf(Math.min(4 * rows, MAX_EVENTS));
    copyRows(this.columns, this.size, larger, 0, this.hasTraces);
    this.columns = larger;
  }
}
