import { cancellableLock } from "../../mutants/bases/cancellable.js";

// Sends nothing once it is cancelled, as a library does that is given a done context, and so may leave a lease to run out.
export default cancellableLock("obeys-cancel");
