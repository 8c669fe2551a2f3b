import type { KeyState } from "../../../model/keys.js";
import type { LinkProxy } from "../links/toxiproxy.js";
import type { Replica } from "../servers/replica.js";
import type { TrialContext } from "../trial-context.js";
import type { Endpoint, Witness } from "./endpoint.js";
import { Master } from "./master.js";
import type { Member } from "./member.js";
import type { Outcome, ServerEffect, ServiceNode } from "./node.js";

/** A deployment that is up, with its replica in sync, and that will not fail over until `elect`. */
export interface Electorate {
  first: Member;
  heir: Member;
  voters: Member[];
  /** What a lock is told of. */
  entry: Member[];
  /** The heir, while it follows. */
  replica: Replica;
  /** Every proxy by which another member reaches the first master. */
  waysToFirst: LinkProxy[];
  /** Makes the voters quick to miss the master, and resolves when they all name the heir. */
  elect(): Promise<void>;
}

/** What an old master does to its own keys no longer bears on the node's. */
const DEPOSED: Witness = { reports: true, changes: async () => [] };

/** A master, its replica, and the voters that promote it when the master is lost. That happens once at most. */
export class ElectedNode implements ServiceNode {
  readonly endpoints: Endpoint[];
  readonly entry: Endpoint[];
  private current: Endpoint;
  private master: Master;
  private replica: Replica | undefined;

  constructor(
    private readonly trial: TrialContext,
    private readonly electorate: Electorate,
  ) {
    const { first, heir, voters, entry, replica } = electorate;
    this.endpoints = [...voters, first, heir].map(({ endpoint }) => endpoint);
    this.entry = entry.map(({ endpoint }) => endpoint);
    this.replica = replica;
    this.master = new Master(trial.clock, first.server);
    this.current = first.endpoint;
    this.current.witness = this.master;
  }

  apply(effect: ServerEffect): Promise<Outcome> {
    return this.current.turn(async () => {
      switch (effect.type) {
        case "replication-latency":
          await this.replica?.setLag(effect.ms);
          return {};
        case "promote":
          await this.loseMaster(effect.reachedBy);
          return { election: { win: () => this.electorate.elect(), install: () => this.installHeir() } };
        default:
          return this.master.apply(effect);
      }
    });
  }

  private async loseMaster(reachedBy: string | undefined): Promise<void> {
    const { replica, current: old } = this;
    if (!replica) throw new Error("A failover needs a replica.");
    this.replica = undefined;
    await replica.catchUp(this.master.admin);
    await Promise.all(this.electorate.waysToFirst.map((proxy) => proxy.sever()));
    this.electorate.heir.endpoint.state = "electing";
    if (reachedBy === undefined) return old.kill();
    old.witness = DEPOSED;
    for (const endpoint of this.endpoints)
      endpoint.admitOnly((client) => (client === reachedBy) === (endpoint === old));
  }

  private async installHeir(): Promise<KeyState[]> {
    const { server, endpoint } = this.electorate.heir;
    this.master = new Master(this.trial.clock, server);
    const keys = await this.master.keys();
    this.current = endpoint;
    endpoint.witness = this.master;
    endpoint.state = "running";
    return keys;
  }
}
