import { countedLock } from "../bases/counted.js";

// Adds to the hold count, so an acquire that is sent twice is released only by half.
export default countedLock("resent-acquire");
