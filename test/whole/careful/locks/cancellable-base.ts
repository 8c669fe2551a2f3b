import { cancellableLock } from "../../mutants/bases/cancellable.js";

// With no slip: it undoes a cancelled acquire, and finishes a cancelled release.
export default cancellableLock();
