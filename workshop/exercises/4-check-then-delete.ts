// Exercise 4: look, then delete
//
// This lock has a unique value, and checks it before it deletes. To be safe, it even checks that the lease has
// time left. It passes every test that its author wrote.
//
// Task: no pause or delay, however long and wherever it falls, may make a client delete another's lock.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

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
          const isMine = (await redis.get(key)) === owner;
          if (isMine && (await redis.pttl(key)) > ttlMs / 20) await redis.del(key);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
