import type { Reply } from "../../resp.js";
import { Unsupported } from "../refusal.js";
import type { ServerState } from "../state.js";
import { REDIS_VERSION } from "../version.js";
import { type Args, type CommandGroup, type Context, command } from "./command.js";

/** The other end of replication, which no client can reach. */
const [PEER_HOST, PEER_PORT] = ["127.0.0.1", 6380];

const SECTIONS: Record<string, (server: ServerState) => string> = {
  server: ({ mode }) =>
    `# Server\r\nredis_version:${REDIS_VERSION}\r\nredis_mode:${mode}\r\narch_bits:64\r\ntcp_port:6379\r\n`,
  memory: ({ lastingError }) =>
    `# Memory\r\nmaxmemory:${Number(lastingError === "OOM")}\r\nmaxmemory_policy:noeviction\r\n`,
  persistence: ({ lastingError }) => {
    const isLoading = lastingError === "LOADING";
    const eta = isLoading ? "loading_eta_seconds:1\r\n" : "";
    return `# Persistence\r\nloading:${Number(isLoading)}\r\nasync_loading:0\r\naof_enabled:0\r\n${eta}`;
  },
  replication: (server) => `# Replication\r\n${linksOf(server)}master_repl_offset:${server.replication.offset}\r\n`,
  cluster: ({ mode }) => `# Cluster\r\ncluster_enabled:${Number(mode === "cluster")}\r\n`,
};

function linksOf({ host, replication, isReplica }: ServerState): string {
  if (isReplica) {
    const master = `master_host:${PEER_HOST}\r\nmaster_port:${PEER_PORT}\r\nmaster_link_status:down`;
    return `role:slave\r\n${master}\r\nslave_read_only:1\r\nconnected_slaves:0\r\n`;
  }
  if (host.replicate === undefined) return "role:master\r\nconnected_slaves:0\r\n";
  const replica = `ip=${PEER_HOST},port=${PEER_PORT},state=online,offset=${replication.acknowledged},lag=0`;
  return `role:master\r\nconnected_slaves:1\r\nslave0:${replica}\r\n`;
}

function info({ server }: Context, args: Args): Reply {
  const wanted = args.slice(1).map((name) => name.toLowerCase());
  const isAll = (name: string) => name === "all" || name === "default" || name === "everything";
  const lacking = wanted.find((name) => !isAll(name) && !Object.hasOwn(SECTIONS, name));
  if (lacking !== undefined) throw new Unsupported(`INFO ${lacking}`);
  const text = Object.entries(SECTIONS)
    .filter(([name]) => wanted.length === 0 || wanted.includes(name) || wanted.some(isAll))
    .map(([, write]) => write(server))
    .join("\r\n");
  return { kind: "verbatim", text };
}

function role({ server: { host, replication, isReplica } }: Context): Reply {
  if (isReplica) return ["slave", PEER_HOST, PEER_PORT, "connect", -1];
  const replica = [PEER_HOST, String(PEER_PORT), String(replication.acknowledged)];
  return ["master", replication.offset, host.replicate === undefined ? [] : [replica]];
}

export const serverCommands: CommandGroup = {
  info: command(-1, info),
  role: command(1, role, { noScript: true }),
  time: command(1, ({ server: { now } }) => [String(Math.floor(now / 1000)), String((now % 1000) * 1000)]),
};
