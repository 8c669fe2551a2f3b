import { watchdogLock } from "../bases/watchdog.js";

// Takes every renewal that settles for a success.
export default watchdogLock("renewal-result-ignored");
