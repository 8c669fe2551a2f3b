import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll } from "../../mutants/bases/common.js";

export default defineLock({
  name: "watch-multi",
  connect(context) {
    const redis = new Redis(context.servers[0]);

    // WATCH belongs to a connection, so each release has its own, which never reconnects.
    async function release(key: string, owner: string) {
      const own = redis.duplicate({ retryStrategy: () => null });
      try {
        await own.watch(key);
        if ((await own.get(key)) === owner) await own.multi().del(key).exec();
      } finally {
        own.disconnect();
      }
    }

    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.set(key, owner, "PX", context.ttlMs, "NX")))) return;
        try {
          await work();
        } finally {
          await release(key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
