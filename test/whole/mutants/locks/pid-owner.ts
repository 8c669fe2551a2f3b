import { plainLock } from "../bases/plain.js";

// Its value tells processes apart, but not two calls in one.
export default plainLock(
  { name: "pid-owner" },
  {
    owner: () => `pid-${process.pid}`,
  },
);
