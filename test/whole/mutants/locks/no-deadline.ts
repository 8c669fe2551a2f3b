import { watchdogLock } from "../bases/watchdog.js";

// Aborts only when a renewal is refused, which takes an answer.
export default watchdogLock("no-deadline");
