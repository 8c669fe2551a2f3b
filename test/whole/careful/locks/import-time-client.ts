import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

const redis = new Redis(process.env.REDIS_URL ?? "");

export default defineLock({
  name: "import-time-client",
  connect(context) {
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
