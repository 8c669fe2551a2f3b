import { plainLock } from "../bases/plain.js";

// Sets the expiry in a second command.
export default plainLock(
  { name: "setnx-then-expire" },
  {
    acquire: async ({ redis, key, owner, ttlMs }) => (await redis.setnx(key, owner)) && redis.pexpire(key, ttlMs),
  },
);
