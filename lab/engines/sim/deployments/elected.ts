import type { Server } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import { isHandshake } from "../../../services/redis/handshake.js";
import type { ClusterView } from "../../../services/redis/model/contract.js";
import type { Reply } from "../../../services/redis/resp.js";
import type { Machine } from "../machine.js";
import type { Scheduler } from "../scheduler.js";
import { addressAt, type Endpoint, type NewMachine, type Promotion, type Topology } from "./topology.js";

/** About what real Sentinels and a real Cluster take with the lab's settings. */
const ELECTION_MS = 1500;

/** A master, and its replica at an address of its own. Until that is promoted, the master's machine keeps its data. */
export interface MasterAndReplica {
  first: Endpoint;
  successor: Endpoint;
  current: Endpoint;
}

/** Masters whose replicas are promoted by a vote. */
export abstract class Elected implements Topology {
  abstract readonly entry: readonly Server[];
  readonly endpoints: Endpoint[] = [];
  protected readonly voters: Endpoint[];
  protected readonly shards: MasterAndReplica[];
  /** A replica has no data until it is promoted, so it takes no other commands than these. */
  protected readonly servedByReplicas: RegExp | undefined;
  private split: { client: string; master: Endpoint } | undefined;

  /** The entry comes first, since a lock that builds its client from the environment is pointed at address 0. */
  constructor(
    size: { sentinels: number; shards: number },
    private readonly newMachine: NewMachine,
    protected readonly scheduler: Scheduler,
    protected readonly lacks: (what: string) => Reply,
  ) {
    this.voters = range(size.sentinels).map(() => this.add(false));
    this.shards = range(size.shards).map((shard) => {
      const [first, successor] = [this.add(true, shard), this.add(false, shard)];
      successor.machine.redis.refuseWith("READONLY");
      return { first, successor, current: first };
    });
  }

  masters(_node: number, key?: string): Machine[] {
    const shards = this.shards.filter((_, index) => key === undefined || index === this.shardOf(key));
    return shards.map(({ current }) => current.machine);
  }

  promote({ reachedBy, key = "" }: Promotion, done: () => void): void {
    const shard = this.shards[this.shardOf(key)] as MasterAndReplica;
    const data = shard.first.machine.depose();
    if (reachedBy === undefined) shard.first.machine.stop(false);
    else this.split = { client: reachedBy, master: shard.first };
    for (const { machine, shuns } of this.endpoints) {
      for (const connection of machine.connections) if (shuns?.(connection.client)) connection.close();
    }
    this.scheduler.after(ELECTION_MS, undefined, () => {
      shard.successor.machine.replaceMaster(data);
      shard.current = shard.successor;
      this.announce?.();
      done();
    });
  }

  protected announce?(): void;

  protected viewFrom?(shard: number): ClusterView;

  protected abstract shardOf(key: string): number;

  protected abstract answer(args: string[], at: Endpoint): Reply | undefined;

  private add(hasReplica: boolean, shard?: number): Endpoint {
    const endpoint: Endpoint = {
      address: addressAt(this.endpoints.length),
      node: 0,
      machine: this.newMachine({ hasReplica, cluster: shard === undefined ? undefined : this.viewFrom?.(shard) }),
      isVoter: shard === undefined,
      answer: (args) => {
        const isReplica = this.shards.some(({ successor, current }) => successor === endpoint && current !== successor);
        const isLacking = isReplica && !isHandshake(args) && !this.servedByReplicas?.test(args[0] ?? "");
        return isLacking ? this.lacks("commands on a replica") : this.answer(args, endpoint);
      },
      shuns: (client) =>
        this.split !== undefined && (client === this.split.client) !== (endpoint === this.split.master),
    };
    this.endpoints.push(endpoint);
    return endpoint;
  }
}
