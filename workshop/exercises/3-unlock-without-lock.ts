// Exercise 3: an unlock without a lock
//
// This lock asks once and does not wait: a caller who is refused comes back later. It unlocks in `finally`, so
// that nothing is ever left behind. It oversells on a calm day, with no fault at all.
//
// Task: a call must never remove a lock that it does not hold. There are two ways in which this one does.

import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

export default defineLock({
  name: "unlock-without-lock",
  connect({ servers, ttlMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        try {
          if (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) return;
          await work();
        } finally {
          await redis.del(key);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
