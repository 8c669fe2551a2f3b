import { hostname } from "node:os";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "pid-and-mutex",
  connect(context) {
    const redis = new Redis(context.servers[0]);
    const owner = `${hostname()}:${process.pid}`;
    // Calls in one process share the owner value, so they take turns.
    let queue: Promise<unknown> = Promise.resolve();
    return {
      withLock(key, work) {
        const turn = queue.then(async () => {
          if (!(await poll(context, () => redis.set(key, owner, "PX", context.ttlMs, "NX")))) return;
          try {
            await work();
          } finally {
            await redis.eval(RELEASE, 1, key, owner);
          }
        });
        queue = turn.catch(() => {});
        return turn;
      },
      close: () => redis.disconnect(),
    };
  },
});
