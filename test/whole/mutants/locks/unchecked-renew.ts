import { watchdogLock } from "../bases/watchdog.js";

// Renews with a plain PEXPIRE, whoever owns the key by then.
export default watchdogLock("unchecked-renew");
