import { createHash, randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "hashed-key",
  connect(context) {
    const redis = new Redis({ ...context.servers[0], keyPrefix: "app:locks:", db: 2 });
    return {
      async withLock(name, work) {
        const key = createHash("sha1").update(name).digest("hex");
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
