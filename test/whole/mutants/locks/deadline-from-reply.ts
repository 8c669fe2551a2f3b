import { watchdogLock } from "../bases/watchdog.js";

// Counts its first lease from the reply, and not from the request.
export default watchdogLock("deadline-from-reply");
