import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll } from "../../mutants/bases/common.js";

const ACQUIRE = `
if redis.call("EXISTS", KEYS[1]) == 1 then return 0 end
redis.call("HSET", KEYS[1], "owner", ARGV[1], "since", ARGV[3])
return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;
const RELEASE = `if redis.call("HGET", KEYS[1], "owner") == ARGV[1] then redis.call("DEL", KEYS[1]) end`;

export default defineLock({
  name: "hash-record",
  connect(context) {
    const redis = new Redis(context.servers[0]);
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await poll(context, () => redis.eval(ACQUIRE, 1, key, owner, context.ttlMs, Date.now())))) return;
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
