// Solution 6: the holder keeps a deadline on its own clock. It counts from when each request was sent, since the
// server's count cannot have begun sooner, and it fires with no word from the server.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

const RENEW = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("PEXPIRE", KEYS[1], ARGV[2]) end return 0`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

export default defineLock({
  name: "silent-watchdog",
  renews: true,
  connect({ servers, ttlMs, waitMs }) {
    const redis = new Redis(servers[0]);
    const trustLeftMs = (askedAt: number) => askedAt + 0.9 * ttlMs - performance.now();
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        const giveUpAt = performance.now() + waitMs;
        let askedAt = performance.now();
        while (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) {
          if (performance.now() > giveUpAt) return;
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
          askedAt = performance.now();
        }
        const lost = new AbortController();
        let deadline = setTimeout(() => lost.abort(), trustLeftMs(askedAt));
        let working = true;
        const renewals = setInterval(async () => {
          const renewalAskedAt = performance.now();
          const renewed = await redis.eval(RENEW, 1, key, owner, ttlMs).catch(() => "unknown");
          if (renewed === 0) lost.abort();
          if (renewed !== 1 || !working) return;
          clearTimeout(deadline);
          deadline = setTimeout(() => lost.abort(), trustLeftMs(renewalAskedAt));
        }, ttlMs / 3);
        try {
          // A grant that took too long to arrive may be someone else's by now.
          if (trustLeftMs(askedAt) > 0) await work({ signal: lost.signal });
        } finally {
          working = false;
          clearInterval(renewals);
          clearTimeout(deadline);
          await redis.eval(RELEASE, 1, key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
