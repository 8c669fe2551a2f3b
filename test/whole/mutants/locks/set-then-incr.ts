import { careful, plainLock } from "../bases/plain.js";

// Draws its token in a second command.
export default plainLock(
  { name: "set-then-incr" },
  {
    acquire: async (call) => (await careful.acquire(call)) && { token: await call.redis.incr(`${call.key}:token`) },
  },
);
