import { cancellableLock } from "../bases/cancellable.js";

// Catches a cancel in its sleep as if it were an error to retry.
export default cancellableLock("cancel-retried");
