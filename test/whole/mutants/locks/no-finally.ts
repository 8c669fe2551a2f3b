import { countedLock } from "../bases/counted.js";

// Neither unlocks nor stops its watchdog when the work throws.
export default countedLock("no-finally");
