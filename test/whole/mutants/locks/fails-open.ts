import { careful, plainLock } from "../bases/plain.js";

// Goes ahead when the server answers with an error.
export default plainLock(
  { name: "fails-open" },
  {
    acquire: (call) => careful.acquire(call).catch(() => true),
  },
);
