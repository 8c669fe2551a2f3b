import { Cluster } from "ioredis";
import { defineLock } from "locklab";

const GRANT = `redis.call("SET", KEYS[1], "taken") return redis.call("INCR", KEYS[1] .. ":token")`;

/** No lock: its script writes a key that it does not declare. */
export default defineLock({
  name: "undeclared-key",
  deployments: ["cluster"],
  connect({ servers }) {
    const redis = new Cluster(servers);
    return {
      async withLock(key, work) {
        await redis.eval(GRANT, 1, key);
        await work();
      },
      close: () => redis.disconnect(),
    };
  },
});
