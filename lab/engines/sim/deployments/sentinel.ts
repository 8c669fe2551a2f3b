import { MASTER_NAME } from "../../../model/deployment.js";
import type { Server } from "../../../model/lock.js";
import { isHandshake } from "../../../services/redis/handshake.js";
import { errorReply, NULL_ARRAY, type Reply } from "../../../services/redis/resp.js";
import { Elected, type MasterAndReplica } from "./elected.js";
import type { Endpoint } from "./topology.js";

export const SENTINEL_SIZE = { sentinels: 3, shards: 1 };

function describe({ address: { host, port } }: Endpoint, flags: string, more: Record<string, string> = {}): Reply {
  const fields = { name: flags === "master" ? MASTER_NAME : `${host}:${port}`, ip: host, port: String(port), flags };
  return { kind: "map", items: Object.entries({ ...fields, ...more }).flat() };
}

/** Sentinels as clients see them: they say where the master is, and announce a new one. */
export class Sentinel extends Elected {
  readonly entry: Server[] = this.voters.map(({ address }) => address);

  private readonly shard = this.shards[0] as MasterAndReplica;

  protected shardOf = (): number => 0;

  protected answer(args: string[], at: Endpoint): Reply | undefined {
    const [command = "", subcommand = ""] = args.slice(0, 2).map((word) => word.toLowerCase());
    if (!at.isVoter) return undefined;
    if (command !== "sentinel") {
      return isHandshake(args) || command.endsWith("subscribe")
        ? undefined
        : errorReply(`ERR unknown command '${args[0]}'`);
    }
    const isKnown = args[2] === MASTER_NAME;
    const unknown = errorReply("ERR No such master with that name");
    const { first, successor, current } = this.shard;
    const { host, port } = current.address;
    switch (subcommand) {
      case "get-master-addr-by-name":
        return isKnown ? [host, String(port)] : NULL_ARRAY;
      case "master":
        return isKnown ? describe(current, "master") : unknown;
      case "masters":
        return [describe(current, "master")];
      case "replicas":
      case "slaves": {
        const link = {
          "master-link-status": current === first ? "ok" : "err",
          "master-host": host,
          "master-port": String(port),
        };
        // The lost master is listed as the new one's replica, should it ever come back.
        const replica =
          current === first ? describe(successor, "slave", link) : describe(first, "s_down,slave,disconnected", link);
        return isKnown ? [replica] : unknown;
      }
      case "sentinels":
        return isKnown
          ? this.voters.filter((voter) => voter !== at).map((voter) => describe(voter, "sentinel"))
          : unknown;
      default:
        return this.lacks(`SENTINEL ${subcommand.toUpperCase()}`);
    }
  }

  protected override announce(): void {
    const addresses = [this.shard.first, this.shard.successor].flatMap(({ address }) => [address.host, address.port]);
    for (const { machine } of this.voters)
      machine.redis.deliver("+switch-master", [MASTER_NAME, ...addresses].join(" "));
  }
}
