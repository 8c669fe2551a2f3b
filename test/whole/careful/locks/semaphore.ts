import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll } from "../../mutants/bases/common.js";

const ACQUIRE = `
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call("ZREMRANGEBYSCORE", KEYS[1], "-inf", now - ARGV[2])
if redis.call("ZCARD", KEYS[1]) >= 2 then return 0 end
redis.call("ZADD", KEYS[1], now, ARGV[1])
return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;

export default defineLock({
  name: "semaphore",
  permits: 2,
  connect(context) {
    const redis = new Redis(context.servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.eval(ACQUIRE, 1, key, owner, context.ttlMs)))) return;
        try {
          await work();
        } finally {
          await redis.zrem(key, owner);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
