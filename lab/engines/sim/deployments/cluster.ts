import { SLOT_RANGES, shardOfSlot } from "../../../model/deployment.js";
import type { Server } from "../../../model/lock.js";
import type { ClusterView } from "../../../services/redis/model/contract.js";
import type { Reply } from "../../../services/redis/resp.js";
import { shardOfKey, slotOfKey } from "../../../services/redis/shards.js";
import { Elected, type MasterAndReplica } from "./elected.js";
import type { Endpoint } from "./topology.js";

export const CLUSTER_SIZE = { sentinels: 0, shards: SLOT_RANGES.length };
const BUS_MS = 0.2;

const nodeReply = ({ address: { host, port } }: Endpoint): Reply => [host, port, String(port).padStart(40, "0")];

/** A Cluster as clients see it: three masters with a third of the slots each. */
export class Cluster extends Elected {
  readonly entry: Server[] = this.shards.map(({ first }) => first.address);

  protected shardOf = shardOfKey;

  /** Clients listen on any node, and the bus reaches all. */
  protected override readonly servedByReplicas = /^p?(un)?subscribe$/i;

  protected override viewFrom(own: number): ClusterView {
    return {
      ownerOf: (slot) => {
        const owner = shardOfSlot(slot);
        const { host, port } = (this.shards[owner] as MasterAndReplica).current.address;
        return owner === own ? undefined : `${host}:${port}`;
      },
      broadcast: (channel, message) =>
        void this.scheduler.after(BUS_MS, undefined, () => {
          const sender = this.shards[own]?.current;
          for (const node of this.endpoints) if (node !== sender) node.machine.redis.deliver(channel, message);
        }),
    };
  }

  protected answer([name = "", subcommand = "", key = ""]: string[], at: Endpoint): Reply | undefined {
    if (name.toLowerCase() !== "cluster") return undefined;
    switch (subcommand.toUpperCase()) {
      case "INFO":
        return {
          kind: "verbatim",
          text: `cluster_state:${at.machine.redis.lastingError === "CLUSTERDOWN" ? "fail" : "ok"}\r\n`,
        };
      case "KEYSLOT":
        return slotOfKey(key);
      case "SLOTS":
        return this.shards.map(
          ({ current, successor }, index): Reply => [
            ...(SLOT_RANGES[index] ?? []),
            ...[...new Set([current, successor])].map(nodeReply),
          ],
        );
      default:
        return this.lacks(`CLUSTER ${subcommand.toUpperCase()}`);
    }
  }
}
