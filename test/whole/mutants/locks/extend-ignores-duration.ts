import { watchdogLock } from "../bases/watchdog.js";

// Asks for a longer extension and counts on it, while the server is given the first TTL.
export default watchdogLock("extend-ignores-duration");
