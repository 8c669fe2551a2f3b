import { plainLock } from "../bases/plain.js";

// Looks, then writes with no NX.
export default plainLock(
  { name: "exists-then-set" },
  {
    acquire: async ({ redis, key, owner, ttlMs }) => !(await redis.exists(key)) && redis.set(key, owner, "PX", ttlMs),
  },
);
