import { plainLock } from "../bases/plain.js";

// Gives seconds to PX, which takes milliseconds.
export default plainLock(
  { name: "seconds-as-ms" },
  {
    acquire: ({ redis, key, owner, ttlMs }) => redis.set(key, owner, "PX", Math.ceil(ttlMs / 1000), "NX"),
  },
);
