import { cancellableLock } from "../bases/cancellable.js";

// Does the work when its acquire is cancelled.
export default cancellableLock("cancel-taken-for-grant");
