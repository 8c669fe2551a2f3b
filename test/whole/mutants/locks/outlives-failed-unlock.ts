import { countedLock } from "../bases/counted.js";

// Stops its watchdog only when the unlock succeeds.
export default countedLock("outlives-failed-unlock");
