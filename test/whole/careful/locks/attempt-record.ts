import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

// Beside the lock it keeps who last asked for it, for a dashboard. Each waiter writes over that.
const ACQUIRE = `
redis.call("SET", KEYS[2], ARGV[1], "PX", ARGV[2])
if not redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2], "NX") then return 0 end
return 1`;

export default defineLock({
  name: "attempt-record",
  connect(context) {
    const redis = new Redis(context.servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.eval(ACQUIRE, 2, key, `${key}:last-attempt`, owner, context.ttlMs))))
          return;
        try {
          await work();
        } finally {
          await redis.eval(RELEASE, 1, key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
