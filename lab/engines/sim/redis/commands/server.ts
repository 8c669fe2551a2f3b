import type { Reply } from "../../../resp.js";
import type { Outcome } from "../contract.js";
import { parseInteger } from "../numbers.js";
import { Lack, Refusal } from "../refusal.js";
import type { ServerState } from "../state.js";
import { type Args, type Context, command, type Family } from "./command.js";

export const REDIS_VERSION = "7.0.15";

const section = (title: string, ...lines: string[]): string => `# ${title}\r\n${lines.join("\r\n")}\r\n`;

// Written once, since every connection begins by asking for them.
const FIXED_SECTIONS = {
  server: section("Server", `redis_version:${REDIS_VERSION}`, "redis_mode:standalone", "arch_bits:64", "tcp_port:6379"),
  memory: section("Memory", "maxmemory:0", "maxmemory_policy:noeviction"),
  persistence: section("Persistence", "loading:0", "async_loading:0", "aof_enabled:0"),
  cluster: section("Cluster", "cluster_enabled:0"),
};
const SECTION_NAMES = ["server", "memory", "persistence", "replication", "cluster"] as const;

function replicationSection({ host, replication }: ServerState): string {
  const replicas = host.replicate
    ? [`slave0:ip=127.0.0.1,port=6380,state=online,offset=${replication.acknowledged},lag=0`]
    : [];
  const offset = `master_repl_offset:${replication.offset}`;
  return section("Replication", "role:master", `connected_slaves:${replicas.length}`, ...replicas, offset);
}

const LACKING_SECTIONS = ["clients", "stats", "cpu", "commandstats", "errorstats", "latencystats", "keyspace"];

function info({ server }: Context, args: Args): Reply {
  const wanted = args.slice(1).map((name) => name.toLowerCase());
  const lacking = wanted.find((name) => LACKING_SECTIONS.includes(name));
  if (lacking !== undefined) throw new Lack(`INFO ${lacking}`);
  const all = wanted.length === 0 || wanted.some((name) => ["all", "default", "everything"].includes(name));
  const text = SECTION_NAMES.filter((name) => all || wanted.includes(name))
    .map((name) => (name === "replication" ? replicationSection(server) : FIXED_SECTIONS[name]))
    .join("\r\n");
  return { kind: "verbatim", text };
}

function role({ server: { host, replication } }: Context): Reply {
  const replicas = host.replicate === undefined ? [] : [["127.0.0.1", "6380", String(replication.acknowledged)]];
  return ["master", replication.offset, replicas];
}

function wait({ server, client, mayBlock }: Context, args: Args): Outcome {
  const wanted = parseInteger(args[1]);
  const timeoutMs = parseInteger(args[2], "ERR timeout is not an integer or out of range");
  if (timeoutMs < 0) throw new Refusal("ERR timeout is negative");
  if (timeoutMs + server.now >= 2 ** 63) throw new Refusal("ERR timeout is out of range");
  const offset = client.offsetSeen;
  const caughtUp = () => server.replication.replicasAt(offset);
  if (caughtUp() >= wanted || !mayBlock) return caughtUp();
  const attempt = () => (caughtUp() >= wanted ? caughtUp() : undefined);
  return server.blocked.block(client, { timeoutMs, attempt, onTimeout: caughtUp });
}

export const serverCommands: Family = {
  info: command(-1, info),
  role: command(1, role, { noScript: true }),
  time: command(1, ({ server: { now } }) => [String(Math.floor(now / 1000)), String((now % 1000) * 1000)]),
  wait: command(3, wait, { noScript: true }),
};
