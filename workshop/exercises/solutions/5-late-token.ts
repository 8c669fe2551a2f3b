// Solution 5: the grant and its token come from one script, so nobody can be granted the lock between the two.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const ACQUIRE = `
if redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2], "NX") then return redis.call("INCR", KEYS[2]) end
return false`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "late-token",
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        const giveUpAt = performance.now() + waitMs;
        while (performance.now() <= giveUpAt) {
          const token = await redis.eval(ACQUIRE, 2, key, `{${key}}:token`, owner, ttlMs);
          if (typeof token === "number") {
            try {
              return await work({ token });
            } finally {
              await redis.eval(RELEASE, 1, key, owner);
            }
          }
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
