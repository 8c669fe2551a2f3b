import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findExecutable, isAtLeast, type Prerequisite } from "../../system/programs.js";
import { LOOPBACK } from "../../system/sockets.js";
import { type Launcher, SMALL_GO_SERVER } from "../contract/launcher.js";
import type { MemberConfig } from "../sessions/members.js";

export const NODE_NAME = "locklab";

const OFF = -1;

const SETTINGS = {
  server: true,
  node_name: NODE_NAME,
  bind_addr: LOOPBACK,
  client_addr: LOOPBACK,
  disable_update_check: true,
  disable_remote_exec: true,
  disable_coordinates: true,
  connect: { enabled: false },
  log_level: "info",
  session_ttl_min: "1ms",
  performance: { raft_multiplier: 1 },
  // Every client comes from the same address.
  limits: { http_max_conns_per_client: 10_000 },
};

export const findConsul = (): Promise<Prerequisite> => findExecutable("consul", "LOCKLAB_CONSUL");

/** From 1.14 a server takes port 8503 unless told not to. Older ones refuse a setting that they do not know. */
const hasGrpcTls = (version = "0"): boolean => isAtLeast(version, "1.14");

export const consulLauncher = (file: string, version: string | undefined): Launcher<MemberConfig> => ({
  name: "consul",
  ready: /Consul agent running/,
  async prepare(folder, { index, ports, durable }) {
    const [http = 0, server, serf_lan] = ports[index] ?? [];
    const unused = { dns: OFF, https: OFF, grpc: OFF, serf_wan: OFF, ...(hasGrpcTls(version) && { grpc_tls: OFF }) };
    const settings = { ...SETTINGS, data_dir: folder, ports: { http, server, serf_lan, ...unused } };
    const path = join(folder, "consul.json");
    await writeFile(path, JSON.stringify(settings));
    // With its log on disk a server waits 1 to 2 s before it elects itself. In memory it waits a twentieth of that.
    return {
      file,
      port: http,
      args: ["agent", durable ? "-bootstrap" : "-dev", "-config-file", path],
      env: SMALL_GO_SERVER,
    };
  },
});
