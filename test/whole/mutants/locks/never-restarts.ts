import { countedLock } from "../bases/counted.js";

// One error stops its watchdog for good.
export default countedLock("never-restarts");
