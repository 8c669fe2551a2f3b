import { plainLock } from "../bases/plain.js";

// Gives milliseconds to EX, which takes seconds.
export default plainLock(
  { name: "ms-as-seconds" },
  {
    acquire: ({ redis, key, owner, ttlMs }) => redis.set(key, owner, "EX", ttlMs, "NX"),
  },
);
