import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

/** No lock: a call on the key "waiter" blocks on a list, and any other pushes to it and looks at what is left. */
export default defineLock({
  name: "list-waiter",
  connect({ servers }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        if (key === "waiter") await redis.blpop("wake", 0);
        await redis.rpush("wake", "now");
        await sleep(50);
        await redis.llen("wake");
        await work();
      },
      close: () => redis.disconnect(),
    };
  },
});
