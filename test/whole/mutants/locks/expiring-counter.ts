import { plainLock } from "../bases/plain.js";

// Tidies its token counter away once the lock has been idle for two TTLs.
export default plainLock(
  { name: "expiring-counter" },
  {
    async acquire({ redis, key, owner, ttlMs }) {
      const script = `
        if not redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2], "NX") then return false end
        local token = redis.call("INCR", KEYS[2])
        redis.call("PEXPIRE", KEYS[2], 2 * ARGV[2])
        return token`;
      const token = await redis.eval(script, 2, key, `${key}:token`, owner, ttlMs);
      return token && { token };
    },
  },
);
