import type { KeyState } from "../../model/keys.js";
import { EPOCH_MS } from "./actor.js";
import { DelayLine } from "./delay-line.js";
import type { Lua } from "./redis/lua.js";
import { type ReplicationBatch, type ServerHost, ServerProcess } from "./redis/server.js";
import { Process, type Scheduler } from "./scheduler.js";

const REPLICATION_MS = 0.2;

interface Served {
  readonly client: string;
  serve(): void;
  close(): void;
}

const sinceStart = (state: KeyState): KeyState =>
  state.expiresAt === null ? state : { ...state, expiresAt: state.expiresAt - EPOCH_MS };

/** One node: a master at a fixed address, and perhaps its replica. Pausing it stalls the master. */
export class Machine extends Process {
  readonly connections = new Set<Served>();
  redis: ServerProcess;
  stopped = false;
  /** Another has taken its place, so what it still does to its keys is no part of the history. */
  private deposed = false;
  private clockOffset = 0;
  private replica: ServerProcess | undefined;
  private readonly replication: DelayLine<() => void>;

  constructor(
    private hasReplica: boolean,
    private readonly scheduler: Scheduler,
    private readonly lua: Lua,
    private readonly lacks: (what: string) => void,
  ) {
    super();
    this.replication = new DelayLine(scheduler, undefined, () => this.deliver());
    if (hasReplica) this.replica = this.newReplica();
    this.redis = this.newMaster();
  }

  takeChanges(): KeyState[] {
    const changes = this.redis.takeChanges();
    if (changes.length === 0) return changes;
    return this.deposed ? [] : changes.map(sinceStart);
  }

  /** Every key, after a fault's doing, which must not pass for the next command's. */
  keys(): KeyState[] {
    this.redis.takeChanges();
    return this.redis.snapshot().map(sinceStart);
  }

  unstall(): void {
    this.scheduler.resume(this);
    this.scheduler.after(0, this, () => {
      for (const connection of this.connections) connection.serve();
    });
  }

  jumpClock(byMs: number): void {
    this.redis.expireDue();
    this.clockOffset += byMs;
  }

  setReplicationLatency(ms: number): void {
    this.replication.setLatency(ms);
  }

  stop(keepData: boolean): void {
    this.stopped = true;
    this.replaceMaster(keepData ? this.redis.fullSync() : undefined);
  }

  start(): void {
    this.stopped = false;
    this.resynchronise();
  }

  promote(): void {
    this.clockOffset = 0;
    this.replaceMaster(this.replica?.fullSync());
    // The new replica starts with nothing.
    this.replica = this.newReplica();
    this.resynchronise();
  }

  /** Cuts it from its replica, and gives what the replica has. */
  depose(): ReplicationBatch | undefined {
    this.deposed = true;
    this.hasReplica = false;
    this.replication.clear();
    return this.replica?.fullSync();
  }

  startWith(data: ReplicationBatch | undefined): void {
    this.stopped = false;
    this.replaceMaster(data);
  }

  publish(channel: string, message: string): void {
    this.redis.connect({ push() {}, unblocked() {} }).execute(["PUBLISH", channel, message]);
  }

  private replaceMaster(data: ReplicationBatch | undefined): void {
    for (const connection of this.connections) connection.close();
    this.replication.clear();
    this.redis = this.newMaster();
    if (data) this.redis.apply(data);
    this.redis.takeChanges();
  }

  private resynchronise(): void {
    if (this.hasReplica) this.replicate(this.redis.fullSync(), true);
  }

  private replicate(batch: ReplicationBatch, whole: boolean): void {
    const master = this.redis;
    this.scheduler.after(REPLICATION_MS, undefined, () => {
      if (master !== this.redis || !this.hasReplica) return;
      this.replication.add(() => {
        if (whole) this.replica = this.newReplica();
        this.replica?.apply(batch);
        this.scheduler.after(REPLICATION_MS, this, () => master.acknowledge(batch.offset));
      });
      this.deliver();
    });
  }

  private deliver(): void {
    for (let apply = this.replication.take(); apply; apply = this.replication.take()) apply();
  }

  private newMaster(): ServerProcess {
    const replicate = this.hasReplica ? (batch: ReplicationBatch) => this.replicate(batch, false) : undefined;
    return new ServerProcess(
      this.host(() => this.clockOffset, replicate),
      this.lua,
    );
  }

  private newReplica(): ServerProcess {
    return new ServerProcess(
      this.host(() => 0),
      this.lua,
    );
  }

  private host(clockOffset: () => number, replicate?: ServerHost["replicate"]): ServerHost {
    return {
      now: () => Math.floor(EPOCH_MS + this.scheduler.now + clockOffset()),
      after: (ms, run) => {
        const task = this.scheduler.after(ms, this, run);
        return () => {
          task.cancelled = true;
        };
      },
      lacks: this.lacks,
      replicate,
    };
  }
}
