import { plainLock } from "../bases/plain.js";

// Sets the expiry whether or not SETNX succeeded.
export default plainLock(
  { name: "waiters-renew" },
  {
    async acquire({ redis, key, owner, ttlMs }) {
      const [set] = (await redis.multi().setnx(key, owner).pexpire(key, ttlMs).exec()) ?? [];
      return set?.[1];
    },
  },
);
