import type { KeyState } from "../../../model/keys.js";
import { ServerEndpoint } from "../../contract/endpoint.js";
import type { EffectResult, NodeOptions, ServerEffect, ServiceNode } from "../../contract/node.js";
import type { RealServer } from "../../contract/server.js";
import type { RedisHost } from "./launcher.js";
import { Master } from "./master.js";
import { Replica } from "./replica.js";

/** A server at one address, which leads to whichever process is its master now. The lab does its failovers. */
export class StandaloneNode implements ServiceNode {
  readonly entry: ServerEndpoint[];
  private readonly endpoint: ServerEndpoint;
  private master: Master;
  /** After a failover it is started in the background. */
  private replica: Promise<Replica> | undefined;
  private lagMs = 0;
  private keepsData = false;

  private constructor(
    private readonly trial: RedisHost,
    private readonly options: NodeOptions,
    server: RealServer,
  ) {
    this.master = new Master(trial.clock, server);
    this.endpoint = new ServerEndpoint(server, this.master);
    this.entry = [this.endpoint];
  }

  static async start(trial: RedisHost, options: NodeOptions): Promise<StandaloneNode> {
    const node = new StandaloneNode(trial, options, await trial.startServer("plain", options.jumpsClock));
    if (options.replicated) node.replica = node.newReplica();
    // Redis's own default. With no replica to sync, the lab's quicker one only costs idle time.
    else await node.master.admin.configure({ hz: 10 });
    await node.syncReplica();
    return node;
  }

  endpointsForClient(): ServerEndpoint[] {
    return this.entry;
  }

  apply(effect: ServerEffect): Promise<EffectResult> {
    return this.endpoint.turn(() => this.applyInTurn(effect));
  }

  private async applyInTurn(effect: ServerEffect): Promise<EffectResult> {
    const { server } = this.endpoint;
    switch (effect.type) {
      case "replication-latency":
        if (effect.ms > 0) await this.syncReplica();
        this.lagMs = effect.ms;
        await (await this.replica)?.setLag(effect.ms);
        return {};
      case "stall":
        this.endpoint.state = "stalled";
        await server.freeze();
        return {};
      case "unstall":
        this.endpoint.state = "running";
        await server.thaw();
        return {};
      case "promote":
        return { keys: await this.promote() };
      case "stop":
        await this.stop(effect.keepData);
        return effect.keepData ? {} : { keys: [] };
      case "start":
        await server.restart(this.keepsData);
        await this.serveFrom(server);
        await (await this.replica)?.follow(server.peerPort, this.lagMs);
        return {};
      case "lasting-error":
        return this.refuse(effect);
      default:
        return this.master.apply(effect);
    }
  }

  /** A server that is a replica, or is loading, has no replica of its own. Left alone, that would take a second to return. */
  private async refuse(effect: ServerEffect & { type: "lasting-error" }): Promise<EffectResult> {
    const replica = effect.error === "OOM" ? undefined : await this.replica;
    if (effect.on) await replica?.unfollow();
    await this.master.apply(effect);
    if (!effect.on) await replica?.follow(this.endpoint.server.peerPort, this.lagMs);
    return {};
  }

  private async promote(): Promise<KeyState[]> {
    const replica = await this.replica;
    if (!replica) throw new Error("A failover needs a replica.");
    await this.syncReplica();
    await replica.catchUp(this.master.admin);
    await this.endpoint.kill();
    await replica.unfollow();
    const keys = await this.serveFrom(replica.server);
    this.replica = this.newReplica();
    this.replica.catch(this.trial.fail);
    return keys;
  }

  private async stop(keepData: boolean): Promise<void> {
    // The master comes back on another port, and its old one may become another trial's.
    await (await this.replica)?.unfollow();
    this.keepsData = keepData;
    if (keepData) await this.master.admin.call("SAVE");
    await this.endpoint.kill();
  }

  private async serveFrom(server: RealServer): Promise<KeyState[]> {
    this.master = new Master(this.trial.clock, server);
    const keys = await this.master.keys();
    this.endpoint.server = server;
    this.endpoint.tracker = this.master;
    this.endpoint.state = "running";
    return keys;
  }

  private async newReplica(): Promise<Replica> {
    const { lagMs } = this;
    const replica = new Replica(this.trial, await this.trial.startServer("plain", this.options.jumpsClock));
    await replica.follow(this.endpoint.server.peerPort, lagMs);
    return replica;
  }

  /** Under a lag there is no waiting for it: the replica has what it has. */
  private async syncReplica(): Promise<void> {
    if (this.lagMs === 0) await (await this.replica)?.sync(this.master.admin);
  }
}
