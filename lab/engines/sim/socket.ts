import { EventEmitter } from "node:events";
import { constants } from "node:os";
import { PassThrough } from "node:stream";
import type { Server } from "../../model/lock.js";
import type { Process, ScheduledTask, Scheduler } from "./scheduler.js";

/** The far end of a socket. */
export interface Wire {
  send(bytes: string): void;
  /** After what was sent so far. */
  hangUp(): void;
}

interface Owner extends Process {
  cleanups: Set<() => void>;
  world: { scheduler: Scheduler };
}

/** Longer than an immediate takes: Node runs those that are pending before it tells of a closed socket. */
const CLOSE_MS = 0.02;

const CUT: Wire = { send() {}, hangUp() {} };

const systemError = (syscall: string, code: keyof typeof constants.errno, where = ""): Error =>
  Object.assign(new Error(`${syscall} ${code}${where}`), { errno: -constants.errno[code], code, syscall });

function toBytes(data: string | Uint8Array, encoding: BufferEncoding): string {
  if (typeof data !== "string") return Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("latin1");
  const isAscii = encoding === "utf8" && Buffer.byteLength(data) === data.length;
  return isAscii ? data : Buffer.from(data, encoding).toString("latin1");
}

/** As much of `net.Socket` as Redis clients use. A real stream would take most of a trial's time. */
export class SimSocket extends EventEmitter {
  connecting = true;
  destroyed = false;
  readable = true;
  writable = true;
  readonly writableNeedDrain = false;
  readonly remoteAddress: string;
  readonly remotePort: number;
  private encoding: BufferEncoding | undefined;
  private unread = "";
  private paused = false;
  private peerHasClosed = false;
  private idleMs = 0;
  private idleTimer: ScheduledTask | undefined;

  constructor(
    private readonly owner: Owner,
    server: Server,
    private wire: Wire,
  ) {
    super();
    owner.cleanups.add(() => {
      this.wire = CUT;
      this.removeAllListeners();
    });
    this.remoteAddress = server.host;
    this.remotePort = server.port;
  }

  get pending(): boolean {
    return this.connecting || this.destroyed;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    if (this.destroyed) return "closed";
    return this.writable ? "open" : "readOnly";
  }

  connected(): void {
    if (this.destroyed) return;
    this.connecting = false;
    this.emit("connect");
    this.emit("ready");
  }

  received(bytes: string): void {
    if (this.destroyed) return;
    this.touch();
    this.unread += bytes;
    this.deliver();
  }

  closedByPeer(): void {
    this.peerHasClosed = true;
    this.deliver();
  }

  refused(): void {
    const { remoteAddress: address, remotePort: port } = this;
    this.destroy(Object.assign(systemError("connect", "ECONNREFUSED", ` ${address}:${port}`), { address, port }));
  }

  resetByPeer(): void {
    this.destroy(systemError("read", "ECONNRESET"));
  }

  override on(event: string | symbol, listener: Parameters<EventEmitter["on"]>[1]): this {
    if (event === "data") this.deliverSoon();
    return super.on(event, listener);
  }

  pause(): this {
    this.paused = true;
    return this;
  }

  resume(): this {
    this.paused = false;
    this.deliverSoon();
    return this;
  }

  isPaused(): boolean {
    return this.paused;
  }

  pipe<Target extends NodeJS.WritableStream>(target: Target): Target {
    this.on("data", (data) => target.write(data)).once("close", () => target.end());
    return target;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    return this.pipe(new PassThrough({ encoding: this.encoding }))[Symbol.asyncIterator]();
  }

  write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    if (!this.writable) return false;
    this.touch();
    this.wire.send(toBytes(data, typeof rest[0] === "string" ? (rest[0] as BufferEncoding) : "utf8"));
    const callback = rest.at(-1);
    if (typeof callback === "function") process.nextTick(callback);
    return true;
  }

  end(...args: unknown[]): this {
    const [data] = args;
    const callback = args.at(-1);
    if (typeof callback === "function") process.nextTick(callback);
    if (typeof data === "string" || data instanceof Uint8Array) this.write(data);
    if (this.writable) this.wire.hangUp();
    this.writable = false;
    return this;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.end().setTimeout(0);
    Object.assign(this, { destroyed: true, readable: false, connecting: false });
    const { scheduler } = this.owner.world;
    if (error) scheduler.after(0, this.owner, () => this.emit("error", error));
    scheduler.after(CLOSE_MS, this.owner, () => this.emit("close", error !== undefined));
    return this;
  }

  setTimeout(ms: number, onTimeout?: () => void): this {
    this.idleMs = ms;
    if (onTimeout && ms > 0) this.once("timeout", onTimeout);
    this.touch();
    return this;
  }

  setEncoding(encoding: BufferEncoding): this {
    this.encoding = encoding;
    return this;
  }

  /** As in a stream, data waits for a reader, and the end waits for the data. */
  private deliver(): void {
    if (this.unread && !this.destroyed) {
      if (this.paused || this.listenerCount("data") === 0) return;
      const data = Buffer.from(this.unread, "latin1");
      this.unread = "";
      this.emit("data", this.encoding ? data.toString(this.encoding) : data);
    }
    if (!this.peerHasClosed || this.destroyed) return;
    this.readable = false;
    this.emit("end");
    this.destroy();
  }

  private deliverSoon(): void {
    if (this.unread) process.nextTick(() => this.deliver());
  }

  private touch(): void {
    if (this.idleTimer) this.idleTimer.cancelled = true;
    const { scheduler } = this.owner.world;
    this.idleTimer = this.idleMs > 0 ? scheduler.after(this.idleMs, this.owner, () => this.emit("timeout")) : undefined;
  }
}

// These tune a real socket, and change nothing that a client can see.
for (const name of ["setNoDelay", "setKeepAlive", "ref", "unref", "cork", "uncork"]) {
  Reflect.set(SimSocket.prototype, name, function (this: SimSocket) {
    return this;
  });
}
