import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import getPort from "get-port";
import { LOOPBACK } from "../../../system/sockets.js";
import type { ServiceHost } from "../../contract/host.js";
import type { Launch, Launcher } from "../../contract/launcher.js";

/** Nothing is saved unless the lab asks, keys expire promptly, and a replica syncs in ms and never gives up. */
const REDIS_SETTINGS = {
  save: "",
  hz: "100",
  "repl-diskless-sync": "no",
  "repl-timeout": "2000000",
  "maxmemory-eviction-tenacity": "100",
  // To load its data again, slowly.
  "enable-debug-command": "local",
};

/** A Sentinel starts with nothing to watch, and a Cluster's node alone: the rest is set by commands. */
export type RedisMode = "plain" | "sentinel" | "cluster";
export type RedisHost = ServiceHost<RedisMode>;

export const redisLauncher = (file: string): Launcher<RedisMode> => ({
  name: "redis-server",
  ready: /Ready to accept connections|Sentinel ID is/,
  async prepare(folder, mode): Promise<Launch> {
    const port = await getPort({ host: LOOPBACK });
    const settings = { ...REDIS_SETTINGS, bind: LOOPBACK, port: String(port), dir: folder };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    if (mode === "cluster") {
      const busPort = await getPort({ host: LOOPBACK });
      return { file, port, busPort, args: ["--cluster-enabled", "yes", "--cluster-port", String(busPort), ...args] };
    }
    if (mode !== "sentinel") return { file, port, args };
    // A Sentinel will not start without a file to keep its state in.
    const state = join(folder, "sentinel.conf");
    await writeFile(state, "");
    return { file, port, args: [state, "--sentinel", ...args] };
  },
});
