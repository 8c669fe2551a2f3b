import { plainLock } from "../bases/plain.js";

// Compares and deletes in two commands.
export default plainLock(
  { name: "get-then-del" },
  {
    async release({ redis, key, owner }) {
      if ((await redis.get(key)) === owner) await redis.del(key);
    },
  },
);
