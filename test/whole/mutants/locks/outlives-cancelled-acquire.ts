import { cancellableLock } from "../bases/cancellable.js";

// Starts its watchdog when the grant arrives, though the call was cancelled by then.
export default cancellableLock("outlives-cancelled-acquire");
