import { countedLock } from "../../mutants/bases/counted.js";

// With no slip, to show that each mutant is caught for its own.
export default countedLock();
