import { plainLock } from "../bases/plain.js";

// The old SETNX recipe: the value is a deadline, and a waiter takes over a past one with GETSET.
export default plainLock(
  { name: "getset-takeover" },
  {
    async acquire(call) {
      const { redis, key, ttlMs } = call;
      call.owner = String(Date.now() + ttlMs);
      if (await redis.set(key, call.owner, "PX", 2 * ttlMs, "NX")) return true;
      if (Number(await redis.get(key)) > Date.now()) return false;
      return Number(await redis.set(key, call.owner, "PX", 2 * ttlMs, "GET")) <= Date.now();
    },
  },
);
