import { randomUUID } from "node:crypto";
import { Redis } from "ioredis5";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "ioredis5",
  connect(context) {
    const redis = new Redis(context.servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.set(key, owner, "PX", context.ttlMs, "NX")))) return;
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
