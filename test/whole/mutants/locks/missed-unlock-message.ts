import { countedLock } from "../bases/counted.js";

// Waits for the unlock message with no timer.
export default countedLock("missed-unlock-message");
