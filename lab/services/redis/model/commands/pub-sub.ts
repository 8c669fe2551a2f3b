import type { Reply } from "../../resp.js";
import type { RedisClient } from "../client.js";
import { NO_REPLY } from "../contract.js";
import { matchesGlob } from "../glob.js";
import { badSubcommand } from "../refusal.js";
import type { ServerState } from "../state.js";
import { type Args, type CommandGroup, type Context, command, type Definition, type Handler } from "./command.js";
import { countWhere } from "./operands.js";

type Topics = "channels" | "patterns" | "shardChannels";

const TRAITS = { noScript: true, whileSubscribed: true, inMulti: "lacking" } as const;
const whileLoading = true;

/** Shard channels are counted apart from the rest. */
const countOf = (client: RedisClient, topics: Topics) =>
  topics === "shardChannels" ? client.shardChannels.size : client.channels.size + client.patterns.size;

function subscribe(topics: Topics, confirmation: string): Definition {
  const run: Handler = ({ client, server }, [, ...names]) => {
    // What ran out while nobody listened is no news.
    if (server.notifications.on && server.subscribers.size === 0) server.reapAll();
    server.subscribers.add(client);
    for (const name of names) {
      client[topics].add(name);
      client.push([confirmation, name, countOf(client, topics)]);
    }
    return NO_REPLY;
  };
  return command(-2, run, { ...TRAITS, denyOom: true });
}

function unsubscribe(topics: Topics, confirmation: string): Definition {
  const run: Handler = ({ client, server }, args) => {
    const names = args.length > 1 ? args.slice(1) : [...client[topics]];
    if (names.length === 0) client.push([confirmation, null, countOf(client, topics)]);
    for (const name of names) {
      client[topics].delete(name);
      client.push([confirmation, name, countOf(client, topics)]);
    }
    if (client.subscriptions === 0) server.subscribers.delete(client);
    return NO_REPLY;
  };
  return command(-1, run, { ...TRAITS, keys: () => [] });
}

function publish({ server }: Context, [, channel, message]: Args, toShard: boolean): Reply {
  // A Cluster carries messages on its own bus. Elsewhere they go to the replica as writes do.
  if (server.mode !== "cluster" && !server.isReplica) server.replication.propagate();
  if (toShard) return server.subscribers.publishToShard(channel, message);
  server.host.cluster?.broadcast(channel, message);
  return server.subscribers.publish(channel, message);
}

function distinct(server: ServerState, topics: Topics): string[] {
  return [...new Set([...server.subscribers].flatMap((client) => [...client[topics]]))];
}

function countListeners(topics: Topics): Definition {
  const run: Handler = ({ server }, [, , ...names]) =>
    names.flatMap((name) => [name, countWhere([...server.subscribers], (client) => client[topics].has(name))]);
  return command(-2, run, { whileLoading });
}

function list(topics: Topics): Definition {
  const run: Handler = ({ server }, args) => {
    if (args.length > 3) throw badSubcommand(args);
    return distinct(server, topics).filter((name) => args.length === 2 || matchesGlob(args[2], name));
  };
  return command(-2, run, { whileLoading });
}

export const pubSubCommands: CommandGroup = {
  subscribe: subscribe("channels", "subscribe"),
  psubscribe: subscribe("patterns", "psubscribe"),
  ssubscribe: subscribe("shardChannels", "ssubscribe"),
  unsubscribe: unsubscribe("channels", "unsubscribe"),
  punsubscribe: unsubscribe("patterns", "punsubscribe"),
  sunsubscribe: unsubscribe("shardChannels", "sunsubscribe"),
  publish: command(3, (context, args) => publish(context, args, false)),
  spublish: command(3, (context, args) => publish(context, args, true)),
  "pubsub|numpat": command(2, ({ server }) => distinct(server, "patterns").length, { whileLoading }),
  "pubsub|numsub": countListeners("channels"),
  "pubsub|shardnumsub": countListeners("shardChannels"),
  "pubsub|channels": list("channels"),
  "pubsub|shardchannels": list("shardChannels"),
};
