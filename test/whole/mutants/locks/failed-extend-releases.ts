import { watchdogLock } from "../bases/watchdog.js";

// Cleans up after a failed extension as after a failed acquire, and works on.
export default watchdogLock("failed-extend-releases");
