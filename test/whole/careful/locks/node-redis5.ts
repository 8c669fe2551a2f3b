import { randomUUID } from "node:crypto";
import { defineLock } from "locklab";
import { createClient } from "redis";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "node-redis5",
  async connect(context) {
    const redis = createClient({ socket: context.servers[0] }).on("error", () => {});
    await redis.connect();
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (
          !(await poll(context, () =>
            redis.set(key, owner, { condition: "NX", expiration: { type: "PX", value: context.ttlMs } }),
          ))
        )
          return;
        try {
          await work();
        } finally {
          await redis.eval(RELEASE, { keys: [key], arguments: [owner] });
        }
      },
      close: () => redis.destroy(),
    };
  },
});
