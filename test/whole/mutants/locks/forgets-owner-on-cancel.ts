import { cancellableLock } from "../bases/cancellable.js";

// A cancel makes it forget its owner, so the release fails.
export default cancellableLock("forgets-owner-on-cancel");
