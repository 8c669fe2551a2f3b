import { quorumLock } from "../bases/quorum.js";

// Waits for a majority for or against, and a tie gives neither.
export default quorumLock(2, "tied-vote");
