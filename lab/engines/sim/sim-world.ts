import { deploymentOf } from "../../model/deployment.js";
import type { Aftermath, Effect } from "../../model/effects.js";
import { messageOf } from "../../model/errors.js";
import type { CrashKind, History, Problem } from "../../model/history.js";
import type { Learned } from "../../model/learned.js";
import type { LockClient, Server } from "../../model/lock.js";
import type { Plan } from "../../model/plan.js";
import { connectLock } from "../../sandbox/connect-lock.js";
import type { Lua } from "../../services/redis/model/lua/lua.js";
import { errorReply, type Reply } from "../../services/redis/resp.js";
import type { Tracer } from "../../source/tracer.js";
import { runCall } from "../../workload/calls.js";
import { Cancellations } from "../../workload/cancellations.js";
import type { CallOrder, ClientHost } from "../../workload/steps.js";
import { Director } from "../director/director.js";
import { contextFor, type World } from "../director/world.js";
import { Actor, type ActorWorld } from "./actor.js";
import { Connection } from "./connection.js";
import { CLUSTER_SIZE, Cluster } from "./deployments/cluster.js";
import { SENTINEL_SIZE, Sentinel } from "./deployments/sentinel.js";
import { Standalone } from "./deployments/standalone.js";
import type { Endpoint, Topology } from "./deployments/topology.js";
import { Link } from "./link.js";
import { Machine, type Role } from "./machine.js";
import { randomStream } from "./random.js";
import { Scheduler } from "./scheduler.js";
import type { SimSocket } from "./socket.js";

/** Several times the slowest round trip, which leaves room for a script that must be sent twice. */
const ROUND_TRIP_MS = 5;
/** Above any that a kernel gives out. */
export const FIRST_PID = 5_000_001;
/** A connection leaves no event, and costs as much as many timers. */
const MAX_CONNECTIONS = 50_000;

interface Client {
  actor: Actor;
  lock?: LockClient;
  cancellations?: Cancellations;
  /** A cancel is on its way to it. */
  isBeingCancelled?: boolean;
}

/** One simulated trial. */
export class SimWorld implements World, ActorWorld {
  readonly scheduler = new Scheduler();
  readonly servers: Server[];
  readonly director: Director;
  readonly clients = new Map<string, Client>();
  history: History | undefined;
  /** The first thing that the lock's code printed. */
  firstOutput: string | undefined;
  tracer: Tracer | undefined;
  private readonly topology: Topology;
  private readonly links = new Map<string, Link>();
  private connections = 0;

  constructor(
    private readonly plan: Plan,
    nodes: number,
    private readonly load: () => Promise<unknown>,
    lua: Lua,
    learned?: Learned,
  ) {
    this.topology = this.deploy(nodes, lua);
    this.servers = this.topology.endpoints.map(({ address }) => address);
    this.director = new Director(
      plan,
      { engine: "sim", nodes, roundTripMs: ROUND_TRIP_MS, learned },
      this,
      (history) => {
        this.history = history;
      },
    );
  }

  now(): number {
    return this.scheduler.now;
  }

  after(ms: number, run: () => void): () => void {
    const task = this.scheduler.after(ms, undefined, run);
    return () => {
      task.cancelled = true;
    };
  }

  connect(name: string, done: (failure?: string) => void): void {
    const { seed } = this.plan;
    const actor = new Actor(name, FIRST_PID + this.clients.size, randomStream(seed, name), this);
    // A tracer follows code from one task to the next, as stores do.
    actor.hasStores = this.tracer !== undefined;
    const client: Client = { actor };
    this.clients.set(name, client);

    this.scheduler.after(0, actor, () =>
      connectLock(this.load, contextFor(this.plan, this.topology.entry)).then(
        ({ lock, cancels }) => {
          client.lock = lock;
          if (cancels) client.cancellations = new Cancellations();
          this.after(ROUND_TRIP_MS, () => done(actor.dead ? "The lock's process ended as it connected." : undefined));
        },
        (error) => this.after(0, () => done(messageOf(error))),
      ),
    );
  }

  call(order: CallOrder): void {
    const client = this.client(order.client);
    const { actor, lock } = client;
    if (lock) this.scheduler.after(0, actor, () => runCall(lock, order, this.hostOf(client)));
  }

  apply(effects: readonly Effect[], done: (aftermath: Aftermath[]) => void): void {
    const aftermath: Aftermath[] = [];
    let left = effects.length + 1;
    const settle = (node?: number): void => {
      if (node !== undefined)
        aftermath.push({ node, keys: this.topology.masters(node).flatMap((master) => master.keys()) });
      if (--left === 0) done(aftermath);
    };
    for (const effect of effects) {
      if (effect.type === "promote") this.topology.promote(effect, () => settle(effect.node));
      else settle(this.applyOne(effect));
    }
    settle();
  }

  dial(actor: Actor, server: number): SimSocket {
    if (++this.connections === MAX_CONNECTIONS) {
      const message = `One trial opened ${MAX_CONNECTIONS} connections. Is a server out for days, or does the lock reconnect with no delay?`;
      this.fail({ kind: "unsupported", message });
    }
    const endpoint = this.topology.endpoints[server] as Endpoint;
    return new Connection(this.link(actor.name, endpoint.node), actor, endpoint).socket;
  }

  crashed(actor: Actor, how: CrashKind, message: string, error?: unknown): void {
    if (how === "process-exit") this.tracer?.called("exit");
    else this.tracer?.threw(error);
    this.kill(actor);
    this.director.crashed(actor.name, how, message);
  }

  fail(problem: Problem): void {
    this.director.fail(problem);
  }

  printed(text: () => string): void {
    this.firstOutput ??= text();
  }

  private deploy(nodes: number, lua: Lua): Topology {
    const lacks = (what: string): Reply => {
      this.fail({ kind: "unsupported", message: `The simulator's Redis lacks ${what}. Use --engine real.` });
      return errorReply(`ERR the simulated Redis lacks ${what}`);
    };
    const newMachine = (role: Role): Machine => new Machine(role, this.scheduler, lua, lacks);
    switch (deploymentOf(this.plan)) {
      case "standalone":
        return new Standalone(nodes, this.plan.replicas === true, newMachine);
      case "sentinel":
        return new Sentinel(SENTINEL_SIZE, newMachine, this.scheduler, lacks);
      case "cluster":
        return new Cluster(CLUSTER_SIZE, newMachine, this.scheduler, lacks);
    }
  }

  /** Gives the node whose keys the effect may have changed. */
  private applyOne(effect: Exclude<Effect, { type: "promote" }>): number | undefined {
    if (!("node" in effect)) {
      const { actor } = this.client(effect.client);
      if (effect.type === "client-clock") actor.clockOffset += effect.byMs;
      else if (effect.type === "cancel") this.cancel(this.client(effect.client), effect.call);
      else if (effect.type === "pause") actor.paused = true;
      else if (effect.type === "resume") this.scheduler.resume(actor);
      else if (effect.type === "kill" && effect.silently) actor.dead = true;
      else this.kill(actor);
      return undefined;
    }
    if ("client" in effect) {
      const link = this.link(effect.client, effect.node);
      if (effect.type === "latency") link.setLatency(effect.direction, effect.ms);
      else if (effect.type === "reset") link.reset(effect.abrupt);
      else if (effect.type === "refuse") link.refusing = effect.on;
      else link.failNext = true;
      return undefined;
    }
    for (const machine of this.topology.masters(effect.node, "key" in effect ? effect.key : undefined))
      machine.apply(effect);
    const changesKeys = effect.type === "stop" ? !effect.keepData : effect.type === "evict" || effect.type === "delete";
    return changesKeys ? effect.node : undefined;
  }

  /** In a task of the client's own, since the lock's listeners run there. */
  private cancel(client: Client, call: number): void {
    client.isBeingCancelled = true;
    this.scheduler.after(0, client.actor, () => {
      client.isBeingCancelled = false;
      client.cancellations?.cancel(call);
    });
  }

  private kill(actor: Actor): void {
    actor.dead = true;
    for (const link of this.links.values()) {
      if (link.client === actor.name) for (const connection of link.connections) connection.hangUp();
    }
  }

  private client(name: string): Client {
    return this.clients.get(name) as Client;
  }

  private link(client: string, node: number): Link {
    const id = `${node} ${client}`;
    let link = this.links.get(id);
    if (!link) {
      link = new Link(client, node, randomStream(this.plan.seed, id), this.director);
      this.links.set(id, link);
    }
    return link;
  }

  private hostOf(client: Client): ClientHost {
    const { actor, cancellations } = client;
    const { scheduler, director } = this;
    return {
      now: () => scheduler.now,
      after: (ms, run) => void scheduler.after(ms, actor, run),
      note(note) {
        if (!actor.dead) director.note(note);
      },
      tracer: this.tracer,
      cancellations,
      step(report) {
        const directive = director.step(report);
        if (!actor.paused && !actor.dead && !client.isBeingCancelled) return directive;
        return new Promise((resolve) => scheduler.after(0, actor, () => resolve(directive)));
      },
    };
  }
}
