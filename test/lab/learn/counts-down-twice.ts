import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll } from "../../whole/mutants/bases/common.js";

const TAKE = `
if redis.call("EXISTS", KEYS[1]) > redis.call("HEXISTS", KEYS[1], ARGV[1]) then return 0 end
redis.call("HINCRBY", KEYS[1], ARGV[1], 1)
return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;
const RELEASE = `
if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 1 and redis.call("HINCRBY", KEYS[1], ARGV[1], -1) == 0 then redis.call("DEL", KEYS[1]) end`;

// Tries a release once more when it has timed out, though it may have run.
export default defineLock({
  name: "counts-down-twice",
  reentrant: true,
  concurrent: false,
  connect(context) {
    const redis = new Redis({ ...context.servers[0], commandTimeout: 4000 });
    const owner = randomUUID();
    return {
      async withLock(key, work) {
        if (!(await poll(context, () => redis.eval(TAKE, 1, key, owner, context.ttlMs)))) return;
        const release = () => redis.eval(RELEASE, 1, key, owner);
        try {
          await work();
        } finally {
          await release().catch(release);
        }
      },
      close: () => redis.disconnect(),
    };
  },
});
