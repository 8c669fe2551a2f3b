// Solution 3: a call that was refused releases nothing, and one whose lease ran out finds another value and leaves
// it.

import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "unlock-without-lock",
  connect({ servers, ttlMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) return;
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
