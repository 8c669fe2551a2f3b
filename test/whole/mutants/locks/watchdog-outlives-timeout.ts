import { timedLock } from "../bases/timed.js";

// Takes an acquire that timed out for one that never ran, and leaves its watchdog going.
export default timedLock("watchdog-outlives-timeout");
