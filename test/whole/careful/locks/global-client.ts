import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

// The way to keep one client across hot reloads.
const shared = globalThis as { lockRedis?: Redis };

export default defineLock({
  name: "global-client",
  connect(context) {
    shared.lockRedis ??= new Redis(context.servers[0]);
    const redis = shared.lockRedis;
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
