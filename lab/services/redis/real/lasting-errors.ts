import type { LastingError } from "../../../model/fault-kinds.js";
import { LOOPBACK } from "../../../system/sockets.js";
import { until } from "../../../system/waiting.js";
import { Admin } from "./admin.js";

/** Puts a real server in a state, and gives the way out of it. */
type Entering = (admin: Admin, port: number, forMs: number) => Promise<() => Promise<unknown>>;

/** A server answers between two keys that it loads, if they are this long. */
const FILLER_BYTES = 1024;
const FILLER_DATABASE = "15";
const FILLER_KEYS = 5000;
const SPARE_MS = 10_000;
const forEachFiller = (call: string): string =>
  `for n = 1, ${FILLER_KEYS} do local key = "locklab:filler:" .. n; ${call} end`;
const FILL = forEachFiller(`redis.call("SETRANGE", key, ${FILLER_BYTES}, "x")`);
const EMPTY = forEachFiller('redis.call("DEL", key)');

export const ENTERING: Record<LastingError, Entering> = {
  async OOM(admin) {
    await admin.configure({ maxmemory: "1" });
    return () => admin.configure({ maxmemory: "0" });
  },

  async READONLY(admin) {
    // Nothing can listen on port 0, so it keeps its data.
    await admin.call("REPLICAOF", LOOPBACK, "0");
    return () => admin.call("REPLICAOF", "NO", "ONE");
  },

  async CLUSTERDOWN(admin) {
    const own = /myself.* (\d+)-\d+$/m.exec(await admin.call("CLUSTER", "NODES"));
    let slot = Number(own?.[1]);
    while ((await admin.call<number>("CLUSTER", "COUNTKEYSINSLOT", slot)) !== 0) slot++;
    await admin.configure({ "cluster-require-full-coverage": "yes" });
    await admin.call("CLUSTER", "DELSLOTS", slot);
    await until("the Cluster to go down", async () => !(await isClusterUp(admin)));
    return async () => {
      await admin.call("CLUSTER", "ADDSLOTS", slot);
      await admin.configure({ "cluster-require-full-coverage": "no" });
      await until("the Cluster to come up", () => isClusterUp(admin));
    };
  },

  async LOADING(admin, port, forMs) {
    const loader = new Admin(port);
    await loader.call("SELECT", FILLER_DATABASE);
    await loader.call("EVAL", FILL, "0");
    // The load would outlast the fault by far, and is let off its delay when that heals.
    const delayUs = Math.ceil((1000 * (2 * forMs + SPARE_MS)) / FILLER_KEYS);
    await admin.configure({
      rdbcompression: "no",
      "key-load-delay": delayUs,
      "loading-process-events-interval-bytes": FILLER_BYTES,
    });
    const loaded = loader.send("DEBUG", "RELOAD").catch(() => {});
    await until("the server to load", async () => /^loading:1/m.test(await admin.call("INFO", "persistence")));
    return async () => {
      await admin.configure({ "key-load-delay": "0" });
      await loaded;
      await loader.call("EVAL", EMPTY, "0");
      loader.close();
    };
  },
};

export const isClusterUp = async (admin: Admin): Promise<boolean> =>
  (await admin.call("CLUSTER", "INFO")).includes("cluster_state:ok");
