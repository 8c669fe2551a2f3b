import { timedLock } from "../bases/timed.js";

// Adds to the hold count, and sends its acquire again when the reply is late.
export default timedLock("resent-after-timeout");
