import { watchdogLock } from "../../mutants/bases/watchdog.js";

// With no slip, to show that each mutant is caught for its own.
export default watchdogLock();
