// Exercise 1: a lock that outlives its holder
//
// This lock takes its key and gives it an expiry, so that a holder who dies cannot keep it. Yet one morning the
// key is there with no holder, and nobody can buy.
//
// Task: whenever a client dies, the lock must come free within one TTL.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "two-steps",
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        const giveUpAt = performance.now() + waitMs;
        while (!(await redis.setnx(key, owner))) {
          if (performance.now() > giveUpAt) return;
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
        }
        try {
          await redis.pexpire(key, ttlMs);
          await work();
        } finally {
          await redis.eval(RELEASE, 1, key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
