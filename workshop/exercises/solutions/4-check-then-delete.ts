// Solution 4: the server compares and deletes in one step. No check in the client can, since any time may pass
// after it.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "check-then-delete",
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        const giveUpAt = performance.now() + waitMs;
        while (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) {
          if (performance.now() > giveUpAt) return;
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
        }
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
