import type { Effect } from "../../model/effects.js";
import { countedFrom, type KeyState } from "../../model/keys.js";
import type { ClusterView, ReplicationBatch, ServerHost } from "../../services/redis/model/contract.js";
import type { Lua } from "../../services/redis/model/lua/lua.js";
import { RedisModel } from "../../services/redis/model/server.js";
import type { Orphan } from "../orphan.js";
import { EPOCH_MS } from "./actor.js";
import { DelayLine } from "./delay-line.js";
import { Process, type Scheduler } from "./scheduler.js";

const REPLICATION_MS = 0.2;

interface Served {
  readonly client: string;
  serve(): void;
  close(): void;
  abandon(): Orphan;
}

/** What a machine is in its deployment. */
export interface Role {
  hasReplica: boolean;
  cluster?: ClusterView | undefined;
}

const sinceStart = (state: KeyState): KeyState => countedFrom(EPOCH_MS, state);

/** One node: a master at a fixed address, and perhaps its replica. Pausing it stalls the master. */
export class Machine extends Process {
  readonly connections = new Set<Served>();
  redis: RedisModel;
  stopped = false;
  /** Set while its host has vanished: what is waiting for it to return. */
  onReturn: (() => void)[] | undefined;
  /** Another has taken its place, so what it still does to its keys is no part of the history. */
  private deposed = false;
  private hasReplica: boolean;
  private clockOffset = 0;
  private replica: RedisModel | undefined;
  private readonly replication: DelayLine<() => void>;

  constructor(
    private readonly role: Role,
    private readonly scheduler: Scheduler,
    private readonly lua: Lua,
    private readonly lacks: (what: string) => void,
  ) {
    super();
    this.replication = new DelayLine(scheduler, undefined, () => this.deliver());
    this.hasReplica = role.hasReplica;
    if (this.hasReplica) this.replica = this.newRedis();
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

  apply(effect: Exclude<Effect, { client: string } | { type: "promote" }>): void {
    switch (effect.type) {
      case "replication-latency":
        this.replication.setLatency(effect.ms);
        break;
      case "stall":
        this.paused = true;
        break;
      case "unstall":
        this.unstall();
        break;
      case "flush-scripts":
        this.redis.flushScripts();
        break;
      case "server-clock":
        this.redis.expireDue();
        this.clockOffset += effect.byMs;
        break;
      case "start":
        this.start();
        break;
      case "stop":
        this.stop(effect.keepData, effect.silently);
        break;
      case "lasting-error":
        this.redis.refuseWith(effect.on ? effect.error : undefined);
        break;
      case "evict":
        this.redis.evictVolatile();
        break;
      case "delete":
        this.redis.deleteKeys(effect.keys, effect.fields);
        break;
      default:
        throw new Error(`Redis has no way to ${effect.type} a member.`);
    }
  }

  private unstall(): void {
    this.scheduler.resume(this);
    this.scheduler.after(0, this, () => {
      for (const connection of this.connections) connection.serve();
    });
  }

  stop(keepData: boolean, silently = false): void {
    this.stopped = true;
    if (silently) {
      const clock = { after: (ms: number, run: () => void) => this.scheduler.after(ms, undefined, run) };
      const orphans = [...this.connections].map((connection) => connection.abandon());
      this.onReturn = orphans.map((orphan) => () => orphan.hostIsBack(clock));
    }
    this.replaceMaster(keepData ? this.redis.fullSync() : undefined);
  }

  private start(): void {
    const waiting = this.onReturn ?? [];
    this.onReturn = undefined;
    this.stopped = false;
    this.resynchronise();
    for (const run of waiting) run();
  }

  promote(): void {
    this.clockOffset = 0;
    this.replaceMaster(this.replica?.fullSync());
    // The new replica starts with nothing.
    this.replica = this.newRedis();
    this.resynchronise();
  }

  /** Cuts it from its replica, and gives what the replica has. */
  depose(): ReplicationBatch | undefined {
    this.deposed = true;
    this.hasReplica = false;
    this.replication.clear();
    return this.replica?.fullSync();
  }

  replaceMaster(data: ReplicationBatch | undefined): void {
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
        if (whole) this.replica = this.newRedis();
        this.replica?.apply(batch);
        this.scheduler.after(REPLICATION_MS, this, () => master.acknowledge(batch.offset));
      });
      this.deliver();
    });
  }

  private deliver(): void {
    for (let apply = this.replication.take(); apply; apply = this.replication.take()) apply();
  }

  private newMaster(): RedisModel {
    const replicate = this.hasReplica ? (batch: ReplicationBatch) => this.replicate(batch, false) : undefined;
    return this.newRedis(() => this.clockOffset, replicate);
  }

  private newRedis(clockOffset = () => 0, replicate?: ServerHost["replicate"]): RedisModel {
    const host: ServerHost = {
      now: () => Math.floor(EPOCH_MS + this.scheduler.now + clockOffset()),
      after: (ms, run) => {
        const task = this.scheduler.after(ms, this, run);
        return () => {
          task.cancelled = true;
        };
      },
      lacks: this.lacks,
      cluster: this.role.cluster,
      replicate,
    };
    return new RedisModel(host, this.lua);
  }
}
