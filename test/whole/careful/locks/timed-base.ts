import { timedLock } from "../../mutants/bases/timed.js";

// Sends again what is safe to run twice, and tidies up when it gives up.
export default timedLock();
