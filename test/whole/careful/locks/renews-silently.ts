import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE, RENEW } from "../../mutants/bases/common.js";

export default defineLock({
  name: "renews-silently",
  renews: true,
  connect(context) {
    const redis = new Redis(context.servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.set(key, owner, "PX", context.ttlMs, "NX")))) return;
        const renew = () => redis.eval(RENEW, 1, key, owner, context.ttlMs).catch(() => {});
        const renewals = setInterval(renew, context.ttlMs / 3);
        try {
          await work();
        } finally {
          clearInterval(renewals);
          await redis.eval(RELEASE, 1, key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
