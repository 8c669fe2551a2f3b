import { cancellableLock } from "../bases/cancellable.js";

// Takes a cancelled call for one that is still going, and refuses the next.
export default cancellableLock("busy-after-cancel");
