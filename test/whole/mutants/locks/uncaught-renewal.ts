import { watchdogLock } from "../bases/watchdog.js";

// Lets a renewal's error escape from its timer.
export default watchdogLock("uncaught-renewal");
