import { randomUUID } from "node:crypto";
import { defineLock } from "locklab";
import { createClient } from "redis4";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "node-redis4",
  async connect(context) {
    const redis = createClient({ socket: context.servers[0] }).on("error", () => {});
    await redis.connect();
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.set(key, owner, { NX: true, PX: context.ttlMs })))) return;
        try {
          await work();
        } finally {
          await redis.eval(RELEASE, { keys: [key], arguments: [owner] });
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
