import { cancellableLock } from "../bases/cancellable.js";

// Tells its caller of the cancel, and goes on polling in the background.
export default cancellableLock("cancelled-waiter-polls-on");
