import { watchdogLock } from "../bases/watchdog.js";

// Counts each renewal from the reply, and not from the request.
export default watchdogLock("renewal-deadline-from-reply");
