// Exercise 6: a watchdog that never barks
//
// This lock renews its lease while the work goes on, and aborts a signal when the server says that the lock is
// gone. A holder trusts that signal: while it is quiet, the holder goes on working.
//
// Task: the signal must be aborted before anyone else can get the lock, whatever the network does. Long work on a
// calm day must still finish.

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
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        const giveUpAt = performance.now() + waitMs;
        while (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) {
          if (performance.now() > giveUpAt) return;
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
        }
        const lost = new AbortController();
        const renewals = setInterval(async () => {
          const renewed = await redis.eval(RENEW, 1, key, owner, ttlMs).catch(() => "unknown");
          if (renewed === 0) lost.abort();
        }, ttlMs / 3);
        try {
          await work({ signal: lost.signal });
        } finally {
          clearInterval(renewals);
          await redis.eval(RELEASE, 1, key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
