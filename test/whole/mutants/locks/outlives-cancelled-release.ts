import { cancellableLock } from "../bases/cancellable.js";

// A cancelled release throws before it has stopped the watchdog.
export default cancellableLock("outlives-cancelled-release");
