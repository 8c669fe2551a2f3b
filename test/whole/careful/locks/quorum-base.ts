import { quorumLock } from "../../mutants/bases/quorum.js";

// With no slip, to show that each mutant is caught for its own.
export default quorumLock(4);
