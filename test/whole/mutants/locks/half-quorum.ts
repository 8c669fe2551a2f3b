import { quorumLock } from "../bases/quorum.js";

// Takes half of the servers, rounded up, for a majority.
export default quorumLock(4, "half-quorum");
