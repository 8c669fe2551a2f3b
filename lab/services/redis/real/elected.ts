import type { KeyState } from "../../../model/keys.js";
import type { LabClock } from "../../../system/lab-clock.js";
import type { KeyTracker, ServerEndpoint } from "../../contract/endpoint.js";
import type { FaultProxy } from "../../contract/host.js";
import type { EffectResult, ServerEffect, ServiceNode } from "../../contract/node.js";
import { Master } from "./master.js";
import type { Member } from "./member.js";
import type { Replica } from "./replica.js";

/** A master, with its replica in sync. */
interface ReplicatedShard {
  first: Member;
  successor: Member;
  /** The successor, while it follows. */
  replica: Replica;
  /** Every proxy by which another member reaches the first master. */
  waysToFirst: FaultProxy[];
  /** Makes the voters quick to miss the master, and resolves when they all name the successor. */
  elect(): Promise<void>;
}

/** A deployment that is up, and that will not fail over until `elect`. */
export interface FailoverDeployment {
  shards: ReplicatedShard[];
  shardOf(key: string): number;
  /** What a lock is told of. */
  entry: Member[];
}

/** Who has a shard's keys now. */
interface CurrentMaster {
  shard: ReplicatedShard;
  endpoint: ServerEndpoint;
  master: Master;
}

/** What an old master does to its own keys no longer bears on the node's. */
const DEPOSED: KeyTracker = { reports: true, changes: async () => [] };

/** Masters whose replicas are promoted by a vote. That happens once at most. */
export class ElectedNode implements ServiceNode {
  private readonly endpoints: ServerEndpoint[];
  readonly entry: ServerEndpoint[];
  private readonly masters: CurrentMaster[];

  constructor(
    private readonly clock: LabClock,
    private readonly deployment: FailoverDeployment,
  ) {
    const { shards, entry } = deployment;
    const members = new Set([...entry, ...shards.flatMap(({ first, successor }) => [first, successor])]);
    this.endpoints = [...members].map(({ endpoint }) => endpoint);
    this.entry = entry.map(({ endpoint }) => endpoint);
    this.masters = shards.map((shard) => {
      const { server, endpoint } = shard.first;
      const master = new Master(clock, server);
      endpoint.tracker = master;
      return { shard, endpoint, master };
    });
  }

  endpointsForClient(): ServerEndpoint[] {
    return this.endpoints;
  }

  async apply(effect: ServerEffect): Promise<EffectResult> {
    if (effect.type === "promote") return this.failOver(effect);
    const masters = effect.type === "server-clock" ? [this.masterOf(effect.key)] : this.masters;
    const results = await inTurns(masters, async ({ shard, endpoint, master }): Promise<EffectResult> => {
      if (effect.type !== "replication-latency") return master.apply(effect);
      if (endpoint === shard.first.endpoint && endpoint.tracker === master) await shard.replica.setLag(effect.ms);
      return {};
    });
    return results.some(({ keys }) => keys) ? { keys: results.flatMap(({ keys = [] }) => keys) } : {};
  }

  private masterOf(key = ""): CurrentMaster {
    return this.masters[this.deployment.shardOf(key)] as CurrentMaster;
  }

  private async failOver({ reachedBy, key }: ServerEffect & { type: "promote" }): Promise<EffectResult> {
    const lost = this.masterOf(key);
    const others = this.masters.filter((current) => current !== lost);
    await lost.endpoint.turn(() => this.loseMaster(lost, reachedBy));
    const install = async (): Promise<KeyState[]> =>
      [await this.installSuccessor(lost), ...(await inTurns(others, ({ master }) => master.keys()))].flat();
    return { election: { win: lost.shard.elect, install } };
  }

  private async loseMaster({ shard, endpoint: old, master }: CurrentMaster, reachedBy?: string): Promise<void> {
    await shard.replica.catchUp(master.admin);
    await Promise.all(shard.waysToFirst.map((proxy) => proxy.sever()));
    shard.successor.endpoint.state = "electing";
    old.tracker = DEPOSED;
    if (reachedBy === undefined) return old.kill();
    for (const endpoint of this.endpoints)
      endpoint.admitOnly((client) => (client === reachedBy) === (endpoint === old));
  }

  private async installSuccessor(current: CurrentMaster): Promise<KeyState[]> {
    const { server, endpoint } = current.shard.successor;
    const master = new Master(this.clock, server);
    const keys = await master.keys();
    Object.assign(current, { endpoint, master });
    endpoint.tracker = master;
    endpoint.state = "running";
    return keys;
  }
}

const inTurns = <Result>(
  masters: CurrentMaster[],
  act: (current: CurrentMaster) => Promise<Result>,
): Promise<Result[]> => Promise.all(masters.map((current) => current.endpoint.turn(() => act(current))));
