import { call } from "./call.js";
import { connectServers } from "./servers.js";
import { stepsOf } from "./steps.js";

/** The lock that a spec describes. */
export const build = (name, spec) => ({
  name,
  nodes: spec.nodes,
  permits: spec.permits,
  renews: spec.renewal === "declared",
  connect(context) {
    const { ttlMs, waitMs } = context;
    const client = { servers: connectServers(spec, context), steps: stepsOf(spec, ttlMs), ttlMs, waitMs };
    return { withLock: (key, work) => call(spec, client, key, work), close: client.servers.close };
  },
});
