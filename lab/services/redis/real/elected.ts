import type { LinkProxy } from "../../../engines/real/links/toxiproxy.js";
import type { TrialContext } from "../../../engines/real/trial-context.js";
import type { KeyState } from "../../../model/keys.js";
import type { Endpoint, Witness } from "../../contract/endpoint.js";
import type { Outcome, ServerEffect, ServiceNode } from "../../contract/node.js";
import { Master } from "./master.js";
import type { Member } from "./member.js";
import type { Replica } from "./replica.js";

/** A master, with its replica in sync. */
export interface Shard {
  first: Member;
  successor: Member;
  /** The successor, while it follows. */
  replica: Replica;
  /** Every proxy by which another member reaches the first master. */
  waysToFirst: LinkProxy[];
  /** Makes the voters quick to miss the master, and resolves when they all name the successor. */
  elect(): Promise<void>;
}

/** A deployment that is up, and that will not fail over until `elect`. */
export interface Electorate {
  shards: Shard[];
  shardOf(key: string): number;
  /** What a lock is told of. */
  entry: Member[];
}

/** Who has a shard's keys now. */
interface Reign {
  shard: Shard;
  endpoint: Endpoint;
  master: Master;
}

/** What an old master does to its own keys no longer bears on the node's. */
const DEPOSED: Witness = { reports: true, changes: async () => [] };

/** Masters whose replicas are promoted by a vote. That happens once at most. */
export class ElectedNode implements ServiceNode {
  private readonly endpoints: Endpoint[];
  readonly entry: Endpoint[];
  private readonly reigns: Reign[];

  constructor(
    private readonly trial: TrialContext,
    private readonly electorate: Electorate,
  ) {
    const { shards, entry } = electorate;
    const members = new Set([...entry, ...shards.flatMap(({ first, successor }) => [first, successor])]);
    this.endpoints = [...members].map(({ endpoint }) => endpoint);
    this.entry = entry.map(({ endpoint }) => endpoint);
    this.reigns = shards.map((shard) => {
      const { server, endpoint } = shard.first;
      const master = new Master(trial.clock, server);
      endpoint.witness = master;
      return { shard, endpoint, master };
    });
  }

  endpointsForClient(): Endpoint[] {
    return this.endpoints;
  }

  async apply(effect: ServerEffect): Promise<Outcome> {
    if (effect.type === "promote") return this.failOver(effect);
    const reigns = effect.type === "server-clock" ? [this.reignOf(effect.key)] : this.reigns;
    const outcomes = await inTurns(reigns, async ({ shard, endpoint, master }): Promise<Outcome> => {
      if (effect.type !== "replication-latency") return master.apply(effect);
      if (endpoint === shard.first.endpoint && endpoint.witness === master) await shard.replica.setLag(effect.ms);
      return {};
    });
    return outcomes.some(({ keys }) => keys) ? { keys: outcomes.flatMap(({ keys = [] }) => keys) } : {};
  }

  private reignOf(key = ""): Reign {
    return this.reigns[this.electorate.shardOf(key)] as Reign;
  }

  private async failOver({ reachedBy, key }: ServerEffect & { type: "promote" }): Promise<Outcome> {
    const lost = this.reignOf(key);
    const others = this.reigns.filter((reign) => reign !== lost);
    await lost.endpoint.turn(() => this.loseMaster(lost, reachedBy));
    const install = async (): Promise<KeyState[]> =>
      [await this.installHeir(lost), ...(await inTurns(others, ({ master }) => master.keys()))].flat();
    return { election: { win: lost.shard.elect, install } };
  }

  private async loseMaster({ shard, endpoint: old, master }: Reign, reachedBy: string | undefined): Promise<void> {
    await shard.replica.catchUp(master.admin);
    await Promise.all(shard.waysToFirst.map((proxy) => proxy.sever()));
    shard.successor.endpoint.state = "electing";
    old.witness = DEPOSED;
    if (reachedBy === undefined) return old.kill();
    for (const endpoint of this.endpoints)
      endpoint.admitOnly((client) => (client === reachedBy) === (endpoint === old));
  }

  private async installHeir(reign: Reign): Promise<KeyState[]> {
    const { server, endpoint } = reign.shard.successor;
    const master = new Master(this.trial.clock, server);
    const keys = await master.keys();
    Object.assign(reign, { endpoint, master });
    endpoint.witness = master;
    endpoint.state = "running";
    return keys;
  }
}

const inTurns = <Result>(reigns: Reign[], act: (reign: Reign) => Promise<Result>): Promise<Result[]> =>
  Promise.all(reigns.map((reign) => reign.endpoint.turn(act, reign)));
