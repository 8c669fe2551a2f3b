import { plainLock } from "../bases/plain.js";

// Waits for the replica, and does not read how many answered.
export default plainLock(
  { name: "wait-ignored", survives: ["failover"] },
  {
    async acquire({ redis, key, owner, ttlMs }) {
      const asked = redis
        .pipeline()
        .set(key, owner, "PX", ttlMs, "NX")
        .wait(1, Math.ceil(ttlMs / 10));
      const [set] = (await asked.exec()) ?? [];
      return set?.[1];
    },
  },
);
