import { EventEmitter } from "node:events";
import type { CrashKind, Problem } from "../../model/history.js";
import type { Server } from "../../model/lock.js";
import { describeCrash } from "../../sandbox/crash.js";
import type { Random } from "./random.js";
import { Process, Scheduler } from "./scheduler.js";
import type { SimSocket } from "./socket.js";

/** The wall clock of every simulated machine when a trial starts. */
export const EPOCH_MS = 1_800_000_000_000;

/** What an actor's code can reach of its trial. */
export interface ActorWorld {
  scheduler: Scheduler;
  servers: readonly Server[];
  clients: ReadonlyMap<string, { lock?: unknown }>;
  dial(actor: Actor, server: number): SimSocket;
  crashed(actor: Actor, how: CrashKind, message: string, error?: unknown): void;
  fail(problem: Problem): void;
  printed(text: () => string): void;
}

const NOWHERE: ActorWorld = {
  scheduler: new Scheduler(),
  servers: [],
  clients: new Map(),
  dial() {
    throw new Error("The trial is over.");
  },
  crashed() {},
  fail() {},
  printed() {},
};

/** One simulated client process. The patched globals answer for whichever one is running. */
export class Actor extends Process {
  clockOffset = 0;
  /** Timers that would keep a real process alive. */
  liveTimers = 0;
  /** Run when the trial ends, for what would otherwise outlive it. */
  readonly cleanups = new Set<() => void>();
  /** Those that its code has made. */
  emitters: Record<string, unknown>[] = [];
  sockets: SimSocket[] = [];
  /** The first program whose output it was refused. */
  wentWithout: string | undefined;
  private emitter: EventEmitter | undefined;

  constructor(
    readonly name: string,
    readonly pid: number,
    readonly random: Random,
    public world: ActorWorld,
  ) {
    super();
  }

  /** Stands in for `process` as an emitter. */
  get events(): EventEmitter {
    this.emitter ??= new EventEmitter();
    return this.emitter;
  }

  get isConnected(): boolean {
    return this.world.clients.get(this.name)?.lock !== undefined;
  }

  get wallClock(): number {
    return Math.floor(EPOCH_MS + this.world.scheduler.now + this.clockOffset);
  }

  /**
   * Lets go of the trial. V8 keeps each ioredis client until its next full collection, since a getter closes over it,
   * and would copy the whole trial along with it.
   */
  dispose(): void {
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
    this.dead = true;
    this.held = [];
    this.emitters = [];
    this.sockets = [];
    this.world = NOWHERE;
  }

  /** An error that none of its code caught. As in Node, a handler on `process` keeps it alive. */
  threw(error: unknown, origin: NodeJS.UncaughtExceptionOrigin): void {
    if (this.dead) return;
    try {
      if (origin === "unhandledRejection" && this.emitter?.emit(origin, error)) return;
      if (this.emitter?.emit("uncaughtException", error, origin)) return;
    } catch {
      // A handler that throws, or that exits, saves nothing.
    }
    const { how, message } = describeCrash(error, origin);
    if (!this.dead) this.world.crashed(this, how, message, error);
  }
}

/** Whose code is running. With nobody's, the patched globals are the real ones. */
export const running: { actor: Actor | undefined } = { actor: undefined };
