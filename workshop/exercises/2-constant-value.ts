// Exercise 2: everybody signs with the same name
//
// This lock compares before it deletes, in one script, as the books say. Yet a slow client still releases the lock
// of the client after it.
//
// Task: a client must only ever release its own lock. One client may make several calls at once.

import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "constant-value",
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = "locked";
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
