import { countedLock } from "../bases/counted.js";

// A failed unlock leaves the watchdog's entry behind, so the next hold is never renewed.
export default countedLock("stale-watchdog-entry");
